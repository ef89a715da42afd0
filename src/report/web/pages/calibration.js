/* The page of `calibrate`. */

function parameterCard({parameters}) {
    const rows = Object.entries(parameters).map(([name, fit]) => {
        const value = fit.identifiable ? element("b", {}, `${rounded(fit.value, 4)} ${fit.unit ?? ""}`)
                                       : badge("not identifiable", "warn");
        const interval = fit.interval?.map(end => rounded(end, 4)).join(" to ");
        return [name, [value, fit.remark && block("faint", fit.remark)], interval, rounded(fit.start, 4)];
    });
    return rows.length > 0 && card("Parameters", table(["name", "fitted", "95% interval", "start"], rows));
}

function logCard({logs}) {
    const story = ({held, lost_at}) => held ? "held"
        : lost_at === null                  ? "lost"
                                            : `lost at ${seconds(lost_at)}`;
    const rows = logs.map(
        ({file, held_out, health, outcome}) => [
            [block("", file), held_out && block("faint", "held out of the fit")],
            outcome && story(outcome.measured),
            outcome && badge(story(outcome.simulated), outcome.agrees ? "good" : "bad"),
            healthBadge(health)]);
    return card("Logs", table(["file", "measured", "simulated", "health"], rows));
}

function calibrationPage(data) {
    const {report} = data, [first] = report.logs, lostAt = first.outcome?.simulated.lost_at ?? null;
    const events = lostAt === null
        ? []
        : [{from: lostAt, to: lostAt, name: "lost", tone: "bad", text: "in the simulation"}];
    const movie = new Movie(data.movie, events, lostAt === null ? Infinity : lostAt - BEFORE_LOSS);
    const percent = share => `${rounded(100 * share, 2)}%`,
          figuresOf = (tally, name) =>
              [tally.relative_residual !== null &&
                   [
                       percent(tally.relative_residual),
                       `residual of the ${name} logs, from ${percent(tally.relative_residual_at_start)}`
                   ],
               tally.outcomes > 0 &&
                   [`${tally.outcomes_right} of ${tally.outcomes}`, `${name} logs rightly held or lost`]];
    const [linked, ...others] = data.figures.map(plotCard);
    movie.stage.append(block("controls faint", `The picture plays ${first.file} in the fitted scene.`));
    return [
        ...heading(
            data.title, `Calibration of ${report.scene}`, null,
            [
                ...figuresOf(report.fitted, "fitted"), ...figuresOf(report.held_out, "held-out"),
                report.replays > 0 && [report.replays, "replays"]
            ]),
        columns(
            movie.stage, textCard("Warnings", report.warnings), parameterCard(report), logCard(report),
            textCard("Notes", report.notes), ...movie.cards()),
        movie.timeline.link(linked), ...others
    ];
}
