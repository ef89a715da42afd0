/* The page of `envelope`. Its 3D view is the part of wrench space in which three of the six axes are zero. */

const PATH_COLOURS = {
    ramp: BLUE,
    chirp: RED,
    preload: PINK,
    cycles: ORANGE,
    rigid: [136, 136, 136]
};
const wrenchUnit = axis => axis < 3 ? "N" : "N m";

const MOST_OWN_DIRECTIONS = 12;

/* A few that were asked for one by one, which no slice or axis would show. */
function hasOwnDirections({slices, directions}) {
    return slices.length === 0 && directions.length <= MOST_OWN_DIRECTIONS;
}

function wrenchText(axes, wrench) {
    const term = (name, axis) => `${name} ${rounded(wrench[axis])} ${wrenchUnit(axis)}`;
    return axes.flatMap((name, axis) => Math.abs(wrench[axis]) < 1e-6 ? [] : [term(name, axis)]).join(", ");
}

/* The faces of {x: normal . x <= offset for each row}, within `reach` of the origin. */
function polytopeFaces(rows, reach) {
    return rows.filter(row => norm(row.normal) > 1e-9).map(row => {
        const normal = unit(row.normal),
              start = square(scale(normal, row.offset / norm(row.normal)), normal, reach);
        return rows.reduce(
            (face, other) =>
                other === row ? face : clipPolygon(face, other.normal, other.offset + 1e-9 * reach).kept,
            start);
    });
}

class WrenchView {
    constructor(report) {
        this.report = report;
        this.view = new View(() => this.scene, {isMetric: false});
        const first = report.slices[0]?.axes ?? [],
              order = [...new Set([...first, ...report.axes])].slice(0, 3);
        order.sort((a, b) => report.axes.indexOf(a) - report.axes.indexOf(b));
        this.pickers = order.map(
            (own, i) => choice(
                i === 0 ? "Axes" : "", `axis${i}`, [...new Set([own, ...report.axes])].map(name => [name]),
                () => this.build()));
        const ways = [["hidden"], ["projected"]];
        if (hasOwnDirections(report)) ways.reverse();
        this.others = choice("Other directions", "others", ways, () => this.build());
        this.stage = this.view.stage(controlRow(...this.pickers, this.others));
        this.build();
    }

    /* A torque is drawn as the force that would give it at the grasp's lever. */
    weight(axis) {
        return axis < 3 ? 1 : 1 / this.report.grasp.lever;
    }

    place(wrench) {
        return this.axes.map(axis => wrench[axis] * this.weight(axis));
    }

    isInside(wrench) {
        return wrench.every((value, axis) => this.axes.includes(axis) || Math.abs(value) < 1e-6);
    }

    pathItems(path, radius, isShown) {
        const {points} = this.report.boundaries[path], colour = PATH_COLOURS[path];
        const ends = this.report.slices.flatMap(({directions}) => directions.flatMap((from, i) => {
            const pair = [points[from], points[directions[(i + 1) % directions.length]]];
            return pair.every(isShown) ? pair.map(point => this.place(point.wrench)) : [];
        }));
        const describe = ({outcome, wrench}) =>
            `${path}: ${outcome} at ${wrenchText(this.report.axes, wrench)}`;
        const marker = point => ({
            ...meshOfPolygons(octahedron(this.place(point.wrench), radius)),
            edges: [],
            colour,
            describe: () => describe(point)
        });
        return [
            {...meshOfLines(ends), edgeColour: colour, edgeWidth: 1.5}, ...points.filter(isShown).map(marker)
        ];
    }

    build() {
        const {boundaries, polytope, grasp} = this.report, paths = Object.keys(boundaries);
        this.axes = this.pickers.map(picker => this.report.axes.indexOf(picker.input.value));
        const isShown = point =>
            point?.wrench && (this.others.input.value === "projected" || this.isInside(point.wrench));
        const places = paths.flatMap(
            path => boundaries[path].points.filter(isShown).map(point => this.place(point.wrench)));
        const reach = Math.max(largest(places.map(norm)), 0.1 * grasp.suction, 1e-3);
        const rows = new Set(this.axes).size === 3
            ? polytope?.A.map(
                  (row, i) =>
                      ({normal: this.axes.map(axis => row[axis] / this.weight(axis)), offset: polytope.b[i]}))
            : null;
        const faces = polytopeFaces(rows ?? [], 20 * grasp.suction),
              box = new Box([...places, ...faces.flat(), [0, 0, 0]]);
        const tips = [0, 1, 2].flatMap(
            i => [Math.min(box.low[i], -0.3 * reach), Math.max(box.high[i], 0.3 * reach)].map(end => {
                const axis = this.axes[i], value = Number(rounded(1.2 * end / this.weight(axis), 2));
                return {
                    at: scale(axisVector(i), value * this.weight(axis)),
                    text: `${this.report.axes[axis]} ${value} ${wrenchUnit(axis)}`
                };
            }));
        this.scene = {
            items: [
                {...meshOfPolygons(faces), colour: GREEN, opacity: 0.4, edgeColour: scale(GREEN, 0.7)},
                {...meshOfLines(tips.map(tip => tip.at)), edgeColour: [110, 118, 130]},
                ...paths.flatMap(path => this.pathItems(path, 0.014 * box.diagonal(), isShown))
            ],
            labels: tips.map(({at, text}) => ({at: scale(at, 1.06), text})),
            legends: [keyLegend([
                ...paths.map(path => [PATH_COLOURS[path], `lets go: ${path}`]),
                ...(rows ? [[GREEN, "holds: the polytope"]] : [])
            ])]
        };
        this.view.frame(tips.map(tip => tip.at).concat(places));
    }
}

function directionCard(report) {
    const {axes, directions, boundaries} = report, paths = Object.keys(boundaries);
    const rows = directions.flatMap((direction, i) => {
        const axis = direction.findIndex(value => value !== 0);
        const isAxis = direction.filter(value => value !== 0).length === 1;
        if (!isAxis && !hasOwnDirections(report)) return [];
        const amount = load => isAxis ? rounded(load * Math.abs(direction[axis]))
                                      : wrenchText(axes, direction.map(value => load * value));
        const cell = point => point && [
            `${point.load === null ? ">" : ""}${amount(point.held_to)} `,
            element("span", {className: "faint"}, point.outcome)
        ];
        const name = isAxis ? `${direction[axis] > 0 ? "+" : "−"}${axes[axis]}, ${wrenchUnit(axis)}`
                            : `direction ${i}`;
        return [[name, ...paths.map(path => cell(boundaries[path].points[i]))]];
    });
    const shares = paths.map(path => boundaries[path].share_of_ramp)
                       .map(share => share === null ? "–" : `${rounded(100 * share)}%`);
    return card(
        "Where it lets go", table(["", ...paths], [...rows, ["of the ramp", ...shares]]),
        faint(
            "A wrench is what the carton puts on the tool, weight and all, in the tool's frame and about its origin."));
}

function envelopePage(data) {
    const {report} = data, {grasp, polytope} = report;
    const verdict = polytope &&
        (polytope.verified ? badge("polytope verified", "good") : badge("polytope not verified", "bad"));
    return [
        ...heading(
            data.title, data.paths.title, verdict,
            [
                [`${grasp.holding_cups} of ${countText(grasp.cups)}`, "cups hold"],
                [`${rounded(grasp.suction)} N`, "suction"], [`${rounded(grasp.mass)} kg`, "carried"],
                polytope && [polytope.b.length, "rows in the polytope"],
                Number.isFinite(polytope?.median_kept) &&
                    [`${rounded(100 * polytope.median_kept, 2)}%`, "of the ramp's load kept, at the median"]
            ]),
        columns(new WrenchView(report).stage, textCard("Warnings", report.warnings), directionCard(report)),
        plotCard({title: "Plots", plots: [...data.slices.plots, ...data.paths.plots]})
    ];
}
