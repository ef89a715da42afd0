/* The page of `parts`, and what the collider's page shares with it. */

function partColour(index) {
    return distinctColour(index + 1);
}

/* Parts overlap, so the smaller are painted last. */
function paintParts(faceColours, parts, colourOf = partColour) {
    const size = ({region}) =>
        region ? readIndices(region).reduce((sum, end, i) => sum + (i % 2 ? end : -end), 0) : 0;
    const sizes = parts.map(size);
    for (const index of [...parts.keys()].sort((a, b) => sizes[b] - sizes[a]))
        paintRegion(faceColours, parts[index].region, colourOf(index));
}

function thinningNote({report, mesh}) {
    return mesh.kept < report.mesh.triangles &&
        `The picture has ${mesh.kept} of the mesh's ${
               report.mesh.triangles} triangles; the figures are of them all.`;
}

function openingText(opening) {
    return opening && `${sizeText([
               opening.width, opening.length
           ])}, ${millimetres(opening.depth)} deep${opening.through ? ", through" : ""}`;
}

function partsPage(data) {
    const {report, parts} = data, mesh = readMesh(data.mesh), found = parts.filter(part => part.found);
    const colourOf = index => index >= found.length
        ? partColour(index)
        : [1, 3, 5].map(at => parseInt(report.parts[index].colour.substr(at, 2), 16));
    let chosen = -1;
    const view = new View(() => {
        const faceColours = new Array(mesh.triangles.length / 3);
        if (chosen >= 0)
            paintRegion(faceColours, parts[chosen].region, colourOf(chosen));
        else
            paintParts(faceColours, found.length > 0 ? found : parts, colourOf);
        const labelOf = part => ({at: part.opening?.mouth ?? part.centre, text: part.region});
        const labelled =
            report.parts.filter((part, i) => chosen >= 0 ? i === chosen : i < 12 && part.kind !== "face");
        return {items: [{...mesh, colour: STEEL, faceColours}], labels: labelled.map(labelOf)};
    });
    view.frame(pointsOf(mesh.vertices));
    const rows = parts.map(({name}, i) => {
        const part = i < found.length && report.parts[i];
        return [
            [swatch(colourOf(i)), part ? part.region : name],
            part ? sizeText(part.size) : "named in the file", part && openingText(part.opening)
        ];
    });
    const list = table(["region", "size", "opening"], rows, index => {
        chosen = index;
        view.refresh();
    });
    return [
        ...heading(
            data.title, `Parts of ${report.mesh.path}`, null,
            [
                [report.parts.length, "found in the geometry"],
                [countText(report.file_parts), "named in the file"],
                [sizeText(subtract(report.mesh.high, report.mesh.low)), `${report.mesh.triangles} triangles`]
            ]),
        columns(
            view.stage(), textCard("Warnings", report.warnings),
            card(
                "Parts", list,
                faint("Click one to see it alone. In a task file: \"region\": {\"part\": \"NAME\"}."),
                faint(thinningNote(data))))
    ];
}
