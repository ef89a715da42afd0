/* Colours are [red, green, blue], from 0 to 255. The hues are Okabe and Ito's, as in the plots. */

const BLUE = [0, 114, 178], RED = [213, 94, 0], GREEN = [0, 158, 115], PINK = [204, 121, 167];
const ORANGE = [230, 159, 0], SKY = [86, 180, 233], INK = [29, 37, 48], WHITE = [255, 255, 255];
const STEEL = [176, 184, 194], PALE = [236, 236, 232], CARDBOARD = [214, 176, 126];

function cssColour(colour) {
    return `rgb(${colour.map(Math.round).join(",")})`;
}

/* Neighbours differ, however many there are. */
function distinctColour(index) {
    const hue = (205 + 137.508 * index) % 360, light = [0.62, 0.54, 0.7][index % 3];
    return [0, 8, 4].map(offset => {
        const sector = (offset + hue / 30) % 12;
        return 255 *
            (light - 0.62 * Math.min(light, 1 - light) * clamp(Math.min(sector - 3, 9 - sector), -1, 1));
    });
}

/* Colours for the values from `low` to `high`, with the stops evenly between. */
class Ramp {
    constructor(stops, low, high) {
        Object.assign(this, {stops, low, high: high > low ? high : low + 1e-12});
        this.shades = Array.from({length: 256}, (_, i) => {
            const place = i / 255 * (stops.length - 1), first = Math.min(Math.floor(place), stops.length - 2);
            return mix(stops[first], stops[first + 1], place - first);
        });
        this.table = Uint8Array.from(this.shades.flat());
    }

    /* From 0 to 255. */
    place(value) {
        return clamp(255 * (value - this.low) / (this.high - this.low), 0, 255) || 0;
    }

    colour(value) {
        return this.shades[Math.round(this.place(value))];
    }

    legend(title, describe) {
        const bar = block("bar");
        bar.style.background = `linear-gradient(to right, ${this.stops.map(cssColour)})`;
        return block(
            "legend", title, bar,
            block("ends", [this.low, this.high].map(end => element("span", {}, describe(end)))));
    }
}

/* `entries` are pairs of a colour and its meaning. */
function keyLegend(entries) {
    return block("legend", entries.map(([colour, meaning]) => block("", swatch(colour), meaning)));
}
