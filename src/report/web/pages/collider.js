/* The page of `collide` and `check`. */

const PROMISES = {
    region: "The region keeps its own tolerance.",
    grasp: "The region keeps its own tolerance, and fingers can reach it.",
    insert: "The shape travels its way without touching.",
    contain: "The shape can get in from outside, and the floor under it is where the mesh has it.",
    rest: "The object stands on a plane as the mesh would.",
    envelope: "Only the outer hull of the region matters."
};

function statedText(stated) {
    if (Array.isArray(stated)) return `(${stated.map(statedText).join(", ")})`;
    if (typeof stated !== "object" || stated === null)
        return typeof stated === "number" ? rounded(stated, 4) : String(stated);
    const isWorthSaying = ([key, value]) => !["kind", "why", "tolerance"].includes(key) && value !== "auto";
    return Object.entries(stated)
        .filter(isWorthSaying)
        .map(([key, value]) => `${key} ${statedText(value)}`)
        .join(", ");
}

function interactionCard({report, task, promises}, picture) {
    const rows = report.interactions.map((verdict, i) => {
        const tolerance = verdict.kind !== "insert" && promises[i]?.tolerance;
        const terms =
            [statedText(task.interactions?.[i] ?? {}), tolerance && `within ${millimetres(tolerance)}`];
        const fault = verdict.fault === "mesh" ? "The visual mesh itself cannot keep this: " : "";
        return [
            verdict.passed ? badge("pass", "good") : badge("fail", "bad"), element("b", {}, verdict.kind),
            [
                block("", verdict.why ?? `As the task asks. ${PROMISES[verdict.kind] ?? ""}`),
                !verdict.passed && element("b", {}, fault + verdict.message),
                block("faint", terms.filter(Boolean).join("; "))
            ]
        ];
    });
    return rows.length > 0 &&
        card("Interactions",
             table(null, rows, index => picture.choose(index < 0 ? {} : {interaction: index})),
             faint(
                 "Click one to see its region, and the fingers or the shape that it was checked with. " +
                 "A length with no unit is in metres."));
}

function closedCard({report}, picture) {
    const rows =
        report.closed.slice(0, MOST_CLOSED_ROWS).map(({width, why}) => [unbroken(millimetres(width)), why]);
    const more = report.closed.length - rows.length;
    return rows.length > 0 &&
        card("Closed", table(["width", ""], rows, index => picture.choose(index < 0 ? {} : {closed: index})),
             faint(
                 "Openings and hollows of the mesh that nothing can enter in the collider. " +
                 "Click one to see where it is." + (more > 0 ? ` report.json lists ${more} more.` : "")));
}

function decisionRows({report, task}) {
    const {mesh} = report, isMade = "mass" in report, isStated = name => (task[name] ?? "auto") !== "auto";
    const sources = {
        assumed: "Assumed, as the file does not say",
        format: "By its format",
        file: "By the file",
        option: "As asked"
    };
    const countReason = !report.passed ? "The best cover found, though it fails"
        : !isStated("max_hulls")       ? "The fewest found that keep the tolerances and the interactions"
        : report.tolerance === null
        ? `The best cover found with at most ${task.max_hulls}, as asked`
        : `The fewest found that keep the tolerances, and at most ${task.max_hulls}, as asked`;
    const bound = (name, otherwise) => report[name] === null
        ? ["none", "None was asked for, so the error is only measured"]
        : [millimetres(report[name]), isStated(name) ? "As asked" : otherwise];
    const frameText = value => value === "auto" ? "their file's own" : value;
    const rows = [
        ["Unit", mesh.units ?? `${rounded(mesh.metres_per_unit)} m`, sources[mesh.units_from]],
        ["Up axis", mesh.up, sources[mesh.up_from] + (mesh.up === "z" ? "" : "; turned to z")],
        ["Tolerance", ...bound("tolerance", "The default: 2% of the longest side")],
        ["Inward", ...bound("inward", "The default: a quarter of the tolerance")],
        isMade && ["Hulls", report.hulls, `${countReason}, with up to ${task.max_vertices} vertices each`],
        isMade &&
            [
                "Mass", `${rounded(report.mass, 4)} kg`,
                isStated("mass") ? "As asked" : `The mesh's volume at ${rounded(report.density, 5)} kg/m³`
            ],
        !isMade &&
            [
                "Frame of the hulls", "",
                `Unit: ${frameText(report.hull_units)}. Up axis: ${frameText(report.hull_up)}. ` +
                    "As asked, or else what fits the mesh"
            ],
        ...(task.notes ?? []).map(note => ["Note", "", note]),
        report.unused_words.length > 0 && ["Unused words", "", report.unused_words.join(", ")]
    ];
    return rows.filter(Boolean).map(([name, value, reason]) => [name, unbroken(value), reason]);
}

function hullCard({report}, picture) {
    const rows = picture.hulls.map((hull, i) => {
        const listed = report.hull_list[i] ?? {};
        return [
            [swatch(hull.colour), hull.name], hull.plain.vertices.length / 3, rounded(1e6 * listed.volume),
            [
                listed.volume === 0 && "flat", listed.oblong && "oblong",
                listed.thickened > 0 && `thickened to ${millimetres(listed.thickened)}`
            ].filter(Boolean)
                .join(", ")
        ];
    });
    return card(
        "Hulls",
        table(
            ["name", "vertices", "volume, cm³", ""], rows,
            index => picture.choose(index < 0 ? {} : {hull: index})));
}

function colliderPage(data) {
    const {report} = data, errors = report.with_envelopes ?? report, picture = new ColliderView(data);
    const verdict = !report.passed ? badge("failed", "bad")
        : isJudged(report)         ? badge("passed", "good")
                                   : badge("measured", "plain");
    const parts = data.parts.map(
        (part, i) => [
            [swatch(partColour(i)), part.name], part.found ? "found in the geometry" : "named in the file"]);
    const notes = [
        `The proved bounds are ${millimetres(errors.excess_bound)} for excess ` +
            `and ${millimetres(errors.missing_bound)} for missing.`,
        thinningNote(data),
        report.with_envelopes &&
            `Errors take each envelope as solid. Against the visual mesh alone, excess reaches ${
                millimetres(report.excess)}.`
    ];
    return [
        ...heading(
            data.title, `${"mass" in report ? "Collider for" : "Hulls checked against"} ${report.mesh.path}`,
            verdict,
            [
                [report.hulls, report.hulls === 1 ? "hull" : "hulls"], [report.vertices, "vertices"],
                [millimetres(errors.excess), "excess: hulls stand proud"],
                [millimetres(errors.missing), "missing: mesh sticks out"],
                [sizeText(subtract(report.mesh.high, report.mesh.low)), `${report.mesh.triangles} triangles`]
            ]),
        columns(
            picture.stage, textCard("Warnings", report.warnings), interactionCard(data, picture),
            closedCard(data, picture),
            card("Decisions", table(null, decisionRows(data)), notes.filter(Boolean).map(faint)),
            parts.length > 0 &&
                card("Parts", table(null, parts, index => picture.choose(index < 0 ? {} : {part: index}))),
            hullCard(data, picture))
    ];
}
