/* The page of `run`. */

const HEALTH_TONES = {
    OK: "good",
    DEGRADED: "warn",
    INVALID: "bad"
};
const BEFORE_LOSS = 0.03; /* s: a page opens this long before a grasp is lost */

function healthBadge(state) {
    return badge(state, HEALTH_TONES[state]);
}

function runEvents({report, spells}) {
    const moments =
        [["held_at", "held", "good"], ["lost_at", "lost", "bad"], ["released_at", "released", "plain"]];
    const ofGrasp = grasp => moments.filter(([key]) => grasp[key] !== null)
                                 .map(([key, name, tone]) => ({
                                          from: grasp[key],
                                          to: grasp[key],
                                          name,
                                          tone,
                                          text: `${grasp.gripper} on ${grasp.carton ?? grasp.body}`
                                      }));
    const ofSpell = ({flag, state, fix, times: [from, to]}) =>
        ({from, to, name: flag, tone: HEALTH_TONES[state], text: `${state}. ${fix}`});
    return [...report.worlds[0].grasps.flatMap(ofGrasp), ...spells.map(ofSpell)].sort(
        (a, b) => a.from - b.from);
}

function graspText({grasps}) {
    const story = grasp => grasp.lost_at !== null ? `lost at ${seconds(grasp.lost_at)}`
        : grasp.held ? "held"
                     : "released";
    const stories = grasps.filter(grasp => grasp.held_at !== null).map(story);
    return stories.slice(0, 3).join(", ") + (stories.length > 3 ? ", …" : "") ||
        (grasps.length > 0 ? "never held" : "");
}

function worldCard({worlds}) {
    const paths = Object.keys(worlds[0].values);
    const rows = worlds.map(
        (world, i) =>
            [i, ...paths.map(path => rounded(world.values[path], 6)),
             [healthBadge(world.health.state), " ", world.health.flags.join(", ")], graspText(world)]);
    return worlds.length > 1 &&
        card("Worlds", table(["world", ...paths, "health", "grasp"], rows),
             faint("The picture and the plots are of world 0."));
}

function filmCard({films}) {
    const rows = films.map(
        film =>
            [film.name, `${rounded(100 * film.peak_stretch)}%`, millimetres(film.peak_depth),
             film.touched.map(touch => touch.object).join(", ")]);
    return rows.length > 0 &&
        card("Films", table(["name", "most stretch", "deepest", "touched"], rows),
             faint("A depth below zero is a gap."));
}

function marginCard({trajectory}) {
    const rows =
        trajectory?.trials.map(trial => [rounded(trial.speed), trial.outcome, millimetres(trial.slip)]);
    return trajectory && card("The trajectory at other speeds", table(["speed", "outcome", "slip"], rows));
}

function runPage(data) {
    const {report, states} = data, [world] = report.worlds, events = runEvents(data);
    const count = states.OK + states.DEGRADED + states.INVALID,
          loss = events.find(event => event.name === "lost");
    const movie = new Movie(data.movie, events, loss ? loss.from - BEFORE_LOSS : world.time);
    const verdicts = Object.keys(states)
                         .filter(state => states[state] > 0)
                         .map(
                             state => count > 1 ? badge(`${states[state]} ${state}`, HEALTH_TONES[state])
                                                : healthBadge(state));
    return [
        ...heading(
            data.title, [`Run of ${report.scene}`, ...report.set].join(", "), verdicts,
            [
                [seconds(world.time), "simulated"],
                world.grasps.length > 0 && [graspText(world), count > 1 ? "grasp of world 0" : "grasp"],
                Number.isFinite(world.trajectory?.margin) && [rounded(world.trajectory.margin), "margin"],
                [`${rounded(report.step_time_us.median)} µs`, "median step"],
                [`${rounded(report.step_time_us.p99)} µs`, "99th percentile"], [report.steps, "steps"]
            ]),
        columns(
            movie.stage, textCard("Warnings", report.warnings), ...movie.cards(), filmCard(world),
            marginCard(world), worldCard(report)),
        movie.timeline.link(plotCard(data.figure))
    ];
}
