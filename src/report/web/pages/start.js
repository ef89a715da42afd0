/* Builds the page from its data. */

function indexPage({title, entries}) {
    const entryCard = ({folder, text, command, view}) => {
        const address = `${encodeURIComponent(folder)}/report.html`;
        const preview = element("iframe", {src: `${address}#bare&${view}`, title: folder, loading: "lazy"});
        return card(element("a", {href: address}, folder), preview, element("p", {}, text), faint(command));
    };
    return [
        element(
            "header", {}, element("h1", {}, title), faint("Drag a picture to turn it, or open its report.")),
        block("gallery", entries.map(entryCard))
    ];
}

addEventListener("DOMContentLoaded", () => {
    const data = JSON.parse(document.getElementById("data").textContent);
    const pages = {
        collider: colliderPage,
        parts: partsPage,
        run: runPage,
        envelope: envelopePage,
        calibration: calibrationPage,
        index: indexPage
    };
    const cut = data.cut ? " To stay small, this page leaves out some of what the files beside it hold." : "";
    const page =
        element("main", {}, pages[data.kind](data), element("footer", {}, `Dunnage ${data.release}.${cut}`));
    const view = settings.has("bare") && page.querySelector(".view");
    document.body.className = view ? "bare" : "";
    document.body.append(view || page);
});
