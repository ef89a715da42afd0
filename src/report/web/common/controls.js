/* Controls whose values are kept after the # of the address, so that a view can be linked to. */

const settings = new URLSearchParams(location.hash.slice(1));

function numberSetting(name, otherwise) {
    const value = parseFloat(settings.get(name));
    return Number.isFinite(value) ? value : otherwise;
}

function remember(name, value) {
    settings.set(name, value);
    history.replaceState(null, "", `#${settings}`);
}

function labelled(text, name, input, changed, ...rest) {
    input.name = name;
    input.oninput = changed;
    input.onchange = () => remember(name, input.value);
    return {input, node: element("label", {}, text, input, ...rest)};
}

/* `options` are pairs of a value and its text; the first is the default. */
function choice(text, name, options, changed) {
    const input =
        element("select", {}, options.map(([value, words]) => element("option", {value}, words ?? value)));
    input.selectedIndex = Math.max(options.findIndex(([value]) => String(value) === settings.get(name)), 0);
    return labelled(text, name, input, changed);
}

/* `describe` gives the text beside it, if it has any. */
function slider(text, name, {min, max, step = "any", initial}, changed, describe) {
    const input = element("input", {type: "range", min, max, step});
    input.value = numberSetting(name, initial);
    const shown = describe && element("output", {}, describe(input.valueAsNumber));
    return labelled(text, name, input, () => {
        shown?.replaceChildren(describe(input.valueAsNumber));
        changed();
    }, shown);
}

function button(text, title, onclick) {
    return element("button", {type: "button", title, onclick}, text);
}

function controlRow(...controls) {
    return block("controls", controls.filter(Boolean).map(control => control.node ?? control));
}
