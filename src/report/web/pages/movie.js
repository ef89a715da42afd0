/* Plays a recorded world: the 3D view, the time line and the cups. */

const GAINS = [1, 2, 5, 10, 20, 50, 100];
const LEAST_BENDING = 1e-6; /* m, that sets a scale */
const SAMPLED_FRAMES = 40, MOST_CUP_MAPS = 4;

class Movie {
    /* It opens at the time `start`. */
    constructor({times, tracks, thinned}, events, start) {
        this.times = readNumbers(times);
        this.actors = readActors(tracks, this.times.length);
        this.note = thinned &&
            faint("Large meshes are thinned in the picture, where a film may then seem to cut a corner.");
        const ofKind = kind => this.actors.filter(actor => actor.kind === kind);
        this.planes = ofKind("plane").sort((a, b) => b.normal(0)[2] - a.normal(0)[2]); /* the floor first */
        this.cast = this.actors.filter(actor => actor.kind !== "plane");
        const bending = this.cast.filter(actor => actor.peak && actor.width > 0);
        const peak = Math.max(
            largest(bending.map(actor => largest(this.times.map((_, frame) => actor.peak(frame))))),
            LEAST_BENDING);
        this.style = {
            cartons: ofKind("carton").filter(carton => carton.waves > 0),
            sealRamp: new Ramp(SEAL_RAMP_STOPS, 0, 1),
            bendRamp: new Ramp([[70, 110, 160], CARDBOARD, [175, 50, 25]], -peak, peak),
            wetRamp: new Ramp([[250, 235, 170], GREEN], 0, 1)
        };
        this.legends = [
            bending.length > 0 && this.style.bendRamp.legend("bending, outward", millimetres),
            ofKind("film").some(film => film.columns > 3) &&
                this.style.wetRamp.legend("wet-out of the bond", rounded)
        ];
        this.cupMaps = ofKind("gripper")
                           .reverse() /* to the scene's order */
                           .slice(0, MOST_CUP_MAPS)
                           .map(gripper => new CupMap(gripper, this.style.sealRamp));
        this.view = new View(() => this.compose(), {azimuth: 35});
        this.timeline = new Timeline(this.times, events, frame => {
            this.cupMaps.forEach(map => map.show(frame));
            this.view.refresh();
        });
        const visible = 0.05 * smallest(bending.map(actor => actor.localBox().diagonal())) / peak;
        this.gain = bending.length > 0 &&
            choice("Bending", "bending",
                   GAINS.map(gain => [gain, gain === 1 ? "true size" : `${gain} times`]),
                   () => this.view.refresh());
        /* A film or a body on an exaggerated face would float or sink. */
        const isBare = this.cast.every(actor => actor.isStatic || actor.peak || actor.kind === "gripper");
        if (this.gain && isBare && peak > LEAST_BENDING && !settings.has("bending"))
            this.gain.input.value = GAINS.findLast(gain => gain <= visible) ?? 1;
        this.survey();
        this.scenery = this.sceneryChoice();
        this.stage = this.view.stage(
            this.timeline.node, controlRow(this.timeline.speed, this.gain, this.follow, this.scenery));
        this.timeline.seek(numberSetting("time", start));
        this.frameView();
    }

    /* Finds the space that the action takes. Scenery counts only if it is not much larger. */
    survey() {
        const last = this.times.length - 1, moving = this.cast.filter(actor => !actor.isStatic);
        const frames =
            Array.from({length: SAMPLED_FRAMES + 1}, (_, i) => Math.round(i * last / SAMPLED_FRAMES));
        const first = new Box(moving.flatMap(actor => actor.corners(0)));
        const isNear = actor =>
            new Box([...first.corners(), ...actor.corners(0)]).diagonal() < 3 * first.diagonal();
        const scenery = this.cast.filter(actor => actor.isStatic && (moving.length === 0 || isNear(actor)));
        this.points = [
            ...scenery.flatMap(actor => actor.corners(0)),
            ...frames.flatMap(frame => moving.flatMap(actor => actor.corners(frame)))
        ];
        this.box = new Box(this.points);
        this.start = [...first.corners(), ...scenery.flatMap(actor => actor.corners(0))];
        this.followed = moving.slice(0, 50);
        const options =
            [["", "stands still"], ...this.followed.map(actor => [actor.name, `follows ${actor.name}`])];
        this.follow = choice("Camera", "follow", options, () => this.frameView());
        if (!settings.has("follow") && this.box.diagonal() > 4 * new Box(this.start).diagonal())
            this.follow.input.selectedIndex = 1;
    }

    /* Static bodies start see-through if one of them hides an object where that starts or ends. A film's
     * middle may end inside what it covers. */
    sceneryChoice() {
        const walls = this.cast.filter(actor => actor.isStatic), {toward} = this.view.axes(this.view.home);
        const ends = actor => actor.kind === "film" ? [0] : [0, this.times.length - 1];
        const middles =
            this.followed.flatMap(actor => ends(actor).map(frame => new Box(actor.corners(frame)).centre()));
        const options = [["solid"], ["see-through"]];
        if (walls.some(wall => middles.some(middle => wall.hides(middle, toward)))) options.reverse();
        return walls.length > 0 && choice("Static bodies", "static", options, () => this.view.refresh());
    }

    leader() {
        return this.followed[this.follow.input.selectedIndex - 1];
    }

    frameView() {
        const own = this.leader()?.corners(0), centre = own && new Box(own).centre();
        this.view.frame(own ? own.map(corner => mix(centre, corner, 2)) : this.points);
    }

    compose() {
        const {frame} = this.timeline;
        const style = {
            ...this.style,
            gain: this.gain ? Number(this.gain.input.value) : 1,
            sceneryOpacity: this.scenery && this.scenery.input.value !== "solid" ? 0.25 : 1
        };
        const items = this.cast.flatMap(actor => actor.items(frame, style));
        const casters = items.filter(item => !(item.opacity < 1));
        const ground =
            this.planes.flatMap((plane, i) => plane.ground(frame, this.box, i === 0 ? casters : []));
        return {
            items: [...ground, ...items],
            focus: this.leader() && new Box(this.leader().corners(frame)).centre(),
            legends: [
                ...this.legends, this.actors.length === 0 && block("legend", "The scene has no objects."),
                style.gain > 1 && block("legend", `bending is drawn ${style.gain} times its size`)
            ]
        };
    }

    cards() {
        const {events} = this.timeline;
        const when = ({from, to, tone}) =>
            to > from && tone !== "bad" ? `${rounded(from, 6)}–${seconds(to)}` : seconds(from);
        const rows = events.map(event => [unbroken(when(event)), badge(event.name, event.tone), event.text]);
        return [
            ...this.cupMaps.map(map => map.node),
            rows.length > 0 &&
                card(
                    "Events", table(null, rows, index => index >= 0 && this.timeline.seek(events[index].to))),
            this.note
        ];
    }
}
