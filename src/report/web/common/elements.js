/* The parts that every page is built of. Text only ever becomes text nodes, never markup. */

function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.flat().filter(child => child || child === 0));
    return made;
}

function block(className, ...children) {
    return element("div", {className}, ...children);
}

function faint(text) {
    return element("p", {className: "faint"}, text);
}

function unbroken(text) {
    return element("span", {className: "unbroken"}, text);
}

/* `tone` is good, warn, bad or plain. */
function badge(text, tone) {
    return element("span", {className: `badge ${tone}`}, text);
}

function swatch(colour) {
    const made = element("span", {className: "swatch"});
    made.style.background = cssColour(colour);
    return made;
}

function card(title, ...children) {
    return element("section", {className: "card"}, element("h2", {}, title), ...children);
}

function textCard(title, texts) {
    return texts.length > 0 && card(title, block("scroll", texts.map(text => element("p", {}, text))));
}

/* Calls `choose` with the index of a row that is clicked, or with -1 when it is clicked again. */
function table(headings, rows, choose) {
    const row = (tag, cells) => element("tr", {}, cells.map(cell => element(tag, {}, cell)));
    const lines = rows.map(cells => row("td", cells));
    for (const [index, line] of choose ? lines.entries() : []) {
        line.className = "choice";
        line.tabIndex = 0;
        line.onclick = () => {
            const wasChosen = line.classList.contains("chosen");
            document.querySelector(".chosen")?.classList.remove("chosen");
            line.classList.toggle("chosen", !wasChosen);
            choose(wasChosen ? -1 : index);
        };
        line.onkeydown = event => event.key === "Enter" && line.click();
    }
    return block("scroll", element("table", {}, headings && row("th", headings), lines));
}

/* `figures` are pairs of a value and what it is. */
function heading(title, subject, verdict, figures) {
    return [
        element("header", {}, element("h1", {}, title), verdict, faint(subject)),
        block(
            "figures",
            figures.filter(Boolean).map(([value, name]) => block("faint", element("b", {}, value), name)))
    ];
}

function columns(stage, ...cards) {
    return block("columns", stage, block("", ...cards));
}

function rounded(value, digits = 3) {
    return Number.isFinite(value) ? String(Number(value.toPrecision(digits))) : "–";
}

function millimetres(metres) {
    return Number.isFinite(metres) ? `${rounded(Math.round(1e8 * metres) / 1e5)} mm` : "–";
}

function seconds(time) {
    return Number.isFinite(time) ? `${rounded(time, 6)} s` : "–";
}

/* Of a list of a report, which report/page.c may have cut short. */
function countText({length}) {
    return length >= 2000 ? `${length}+` : length;
}

function sizeText(sides) {
    return `${sides.map(side => rounded(1000 * side)).join(" × ")} mm`;
}

/* The markup is the library's own SVG, in which users' text is escaped. */
function plotCard(figure) {
    const parse = text => new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    return figure.plots.length > 0 && card(figure.title, block("plots", figure.plots.map(parse)));
}
