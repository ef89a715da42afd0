/* A mesh and its hulls in 3D. */

const ERROR_STOPS = {
    excess: [PALE, [245, 205, 90], RED, [120, 20, 10]],
    missing: [PALE, SKY, BLUE, [50, 20, 110]]
};
const TOLERANCE_STOPS = [[170, 30, 110], ORANGE, [190, 220, 170], SKY];

const MOST_FAILURE_LABELS = 8;
const MOST_CLOSED_ROWS = 100;

/* Without a tolerance or a task, the limits are only the search's own. */
function isJudged({tolerance, inward, interactions}) {
    return tolerance !== null || inward !== null || interactions.length > 0;
}

function readGraded(packed, errorName) {
    const errors = readNumbers(packed.errors), limits = readNumbers(packed.limits);
    return {
        ...readMesh(packed),
        errorName,
        errors,
        limits,
        shares: errors.map((error, i) => error / limits[i])
    };
}

class ColliderView {
    constructor(data) {
        this.data = data;
        this.mesh = readGraded(data.mesh, "missing");
        this.box = new Box(pointsOf(this.mesh.vertices));
        this.hulls = data.hulls.map((packed, i) => {
            const plain = readMesh(packed), name = data.report.hull_list[i]?.name ?? `hull ${i}`;
            const centre = new Box(pointsOf(plain.vertices)).centre(),
                  fine = readGraded(packed.fine, "excess");
            return {name, plain, fine, centre, edges: creases(plain, 0.02), colour: distinctColour(i)};
        });
        this.chosen = {};
        this.view = new View(() => this.compose());
        const refresh = () => this.view.refresh(), share = {min: 0, max: 1, step: 0.005};
        const colours = [["hull", "by hull"], ["error", "by error"]];
        if (isJudged(data.report))
            colours.push(["tolerance", "by local tolerance"], ["share", "by error over tolerance"]);
        if (data.parts.length > 0) colours.push(["part", "by part"]);
        this.controls = {
            show: choice("Show", "show", [["both", "mesh and hulls"], ["hulls"], ["mesh"]], refresh),
            colour: choice("Colour", "colour", colours, refresh),
            explode: slider("Explode", "explode", {...share, initial: 0}, () => this.frame()),
            section: choice("Section", "section", [["none"], ["x"], ["y"], ["z"]], refresh),
            depth: slider("at", "at", {...share, initial: 0.5}, refresh)
        };
        this.stage = this.view.stage(controlRow(...Object.values(this.controls)));
        this.frame();
    }

    /* Marks {hull}, {part}, {closed} or {interaction}, by its index. */
    choose(chosen) {
        this.chosen = chosen;
        this.view.refresh();
    }

    shiftOf(hull) {
        return scale(
            subtract(hull.centre, this.box.centre()), 1.5 * this.controls.explode.input.valueAsNumber);
    }

    frame() {
        const moved = hull => pointsOf(hull.plain.vertices).map(point => add(point, this.shiftOf(hull)));
        this.view.frame([...pointsOf(this.mesh.vertices), ...this.hulls.flatMap(moved)]);
    }

    /* What is cut away lies toward the first camera. */
    section() {
        const axis = "xyz".indexOf(this.controls.section.input.value), {depth} = this.controls;
        depth.input.disabled = axis < 0;
        if (axis < 0) return null;
        const side = Math.sign(this.view.axes(this.view.home).toward[axis]) || 1;
        const at = mix(this.box.low, this.box.high, depth.input.valueAsNumber)[axis];
        return {
            normal: scale(axisVector(axis), side),
            offset: side * at,
            text: `${"xyz"[axis]} = ${millimetres(at)}`
        };
    }

    /* For the mesh or for the hulls: how a surface's values become colours, and the legend. */
    grading(mode, surfaces) {
        const key = {error: "errors", tolerance: "limits", share: "shares"}[mode];
        if (!key || surfaces.length === 0) return {paint: () => ({})};
        const {errorName} = surfaces[0], isMesh = errorName === "missing";
        const verified =
            mode === "error" ? (this.data.report.with_envelopes ?? this.data.report)[errorName] : 0;
        const high = largest([verified, ...surfaces.map(surface => largest(surface[key]))]);
        const low = smallest(surfaces.map(surface => smallest(surface[key])));
        const ramp = mode === "tolerance"
            ? new Ramp(TOLERANCE_STOPS, low < 0.99 * high ? low : 0, high)
            : new Ramp(ERROR_STOPS[errorName], 0, Math.max(high, mode === "share" ? 1 : 1e-6));
        const title = mode === "tolerance" ? (isMesh ? "mesh: inward tolerance" : "hulls: tolerance")
                                           : `${isMesh ? "mesh" : "hulls"}: ${errorName}`;
        return {
            paint: surface => ({values: surface[key], ramp}),
            legend: mode === "share"
                ? ramp.legend(`${title} over its tolerance`, value => `${rounded(100 * value)}%`)
                : ramp.legend(title, millimetres)
        };
    }

    surfaceItem(name, surface) {
        const describe = sample =>
            `${name}: ${surface.errorName} ${millimetres(sample(surface.errors))} here` +
            (isJudged(this.data.report) ? `, of ${millimetres(sample(surface.limits))}` : "");
        return {vertices: surface.vertices, triangles: surface.triangles, isCut: true, describe};
    }

    meshItem(mode, paint) {
        const faceColours = new Array(this.mesh.triangles.length / 3), {parts, promises} = this.data;
        const promise = promises[this.chosen.interaction],
              marked = (parts[this.chosen.part] ?? promise)?.region;
        const opacity = promise?.partners.length > 0 && !marked ? 0.3 : 1; /* to see what is inside */
        if (marked)
            paintRegion(faceColours, marked, ORANGE);
        else if (mode === "part")
            paintParts(faceColours, parts);
        return {
            ...this.surfaceItem("mesh", this.mesh),
            colour: STEEL,
            faceColours,
            opacity,
            ...(marked ? {} : paint(this.mesh))
        };
    }

    /* The cut face of a convex hull is a fan about any point of it. */
    capItem(hull, section, shift, order) {
        const ends = sectionLines(hull.plain, section.normal, section.offset);
        const fan = ends.flatMap((end, i) => i % 2 ? [[ends[0], ends[i - 1], end]] : []);
        const bias = 1e-6 * this.box.diagonal() * (101 + order % 50), describe = () => hull.name;
        return [
            {
                ...meshOfPolygons(fan),
                edges: [],
                colour: mix(hull.colour, WHITE, 0.25),
                isUnlit: true,
                shift,
                bias,
                describe
            },
            {...meshOfLines(ends), edgeColour: scale(hull.colour, 0.6), shift}
        ];
    }

    hullItems(hull, index, {paint, opacity, section, isTrueDepth}, isGraded) {
        const shift = this.shiftOf(hull), isChosen = this.chosen.hull === index;
        /* A hull may lie just inside the mesh, and would flicker through it. */
        const bias = isTrueDepth
            ? 1e-4 * this.box.diagonal()
            : 1e-3 * this.box.diagonal() + Math.min(this.data.report.missing, 0.01 * this.box.diagonal());
        const common = {shift, bias, isCut: true, opacity: isChosen ? 1 : opacity};
        return [
            {...this.surfaceItem(hull.name, hull.fine), ...common, colour: hull.colour, ...paint(hull.fine)},
            {
                ...common,
                vertices: hull.plain.vertices,
                triangles: [],
                edges: hull.edges,
                edgeColour: isGraded ? [90, 90, 90] : scale(hull.colour, 0.55)
            },
            ...(section ? this.capItem(hull, section, shift, index) : [])
        ];
    }

    interactionItems(index) {
        const promise = this.data.promises[index], isKept = this.data.report.interactions[index]?.passed;
        if (!promise) return [];
        const colour = isKept ? GREEN : RED, items = [
            ...promise.zones.map(readMesh).map(
                zone => ({...zone, colour: ORANGE, opacity: 0.3, edges: creases(zone, 0.8)})),
            ...promise.partners.map(partner => ({...readMesh(partner), colour}))
        ];
        if (this.data.report.interactions[index]?.kind === "rest") {
            const down = unit(promise.direction), centre = this.box.centre();
            const reach =
                largest(pointsOf(this.mesh.vertices).map(point => dot(subtract(point, centre), down)));
            const floor = square(add(centre, scale(down, reach)), down, 0.45 * this.box.diagonal());
            items.push({...meshOfPolygons([floor]), colour, opacity: 0.35});
        }
        return items;
    }

    labels(mode) {
        const {report} = this.data, worst = report.with_envelopes ?? report;
        const mark = (at, text) => at?.every(Number.isFinite) ? [{at, text, isMarked: true}] : [];
        const failures = report.interactions.flatMap(
            ({passed, at, kind}, i) =>
                passed || (this.chosen.interaction ?? i) !== i ? [] : mark(at, `${kind} fails`));
        const showsWorst =
            mode === "error" && worst.excess > 0 && this.controls.explode.input.valueAsNumber === 0;
        const closed = report.closed[this.chosen.closed];
        return [
            ...failures.slice(0, MOST_FAILURE_LABELS),
            ...(closed ? mark(closed.at, `closed, ${millimetres(closed.width)}`) : []),
            ...(showsWorst ? mark(worst.excess_at, `most excess, ${millimetres(worst.excess)}`) : [])
        ];
    }

    compose() {
        const show = this.controls.show.input.value, mode = this.controls.colour.input.value,
              section = this.section();
        const isMarked = this.chosen.part >= 0 || this.chosen.interaction >= 0;
        const showsMesh = show !== "hulls" || isMarked || mode === "part", showsHulls = show !== "mesh";
        const isExploded = this.controls.explode.input.valueAsNumber > 0;
        const ofMesh =
            this.grading(mode === "tolerance" && showsHulls ? "" : mode, showsMesh ? [this.mesh] : []);
        const ofHulls =
            this.grading(isMarked ? "" : mode, showsHulls ? this.hulls.map(hull => hull.fine) : []);
        const opacity = isMarked || mode === "part" || this.chosen.hull >= 0 ? 0.12
            : showsMesh && !ofHulls.legend && !isExploded && !section        ? 0.55
                                                                             : 1;
        const isTrueDepth = Boolean(section || ofMesh.legend);
        const items = this.interactionItems(this.chosen.interaction);
        if (showsMesh) items.push(this.meshItem(mode, ofMesh.paint));
        if (showsMesh && section)
            items.push(
                {...meshOfLines(sectionLines(this.mesh, section.normal, section.offset)), edgeWidth: 2});
        for (const [index, hull] of showsHulls ? this.hulls.entries() : [])
            items.push(...this.hullItems(
                hull, index, {paint: ofHulls.paint, opacity, section, isTrueDepth}, Boolean(ofHulls.legend)));
        const cut = section &&
            block("legend", `section at ${section.text}`,
                  showsMesh && block("", "the black line is the mesh"));
        return {
            items,
            section,
            labels: this.labels(mode),
            legends: [ofHulls.legend, !isMarked && ofMesh.legend, cut]
        };
    }
}
