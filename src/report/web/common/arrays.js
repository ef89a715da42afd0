/* Reads the arrays that report/page.c writes, and does sums on vectors. */

function readIndices({bytes, codes}) {
    const text = atob(codes), values = new Uint32Array(text.length / bytes);
    for (let i = 0; i < text.length; i++)
        values[Math.floor(i / bytes)] |= text.charCodeAt(i) << 8 * (i % bytes);
    return values;
}

function readNumbers(packed) {
    const {low, step} = packed, notANumber = 2 ** (8 * packed.bytes) - 1;
    const codes = readIndices(packed), values = new Float64Array(codes.length);
    for (let i = 0; i < codes.length; i++)
        values[i] = codes[i] === notANumber ? NaN : low[i % low.length] + codes[i] * step[i % low.length];
    return values;
}

function readMesh(packed) {
    return {vertices: readNumbers(packed.vertices), triangles: readIndices(packed.triangles)};
}

/* Gives `colour` to the triangles of a region, which may have been left out. */
function paintRegion(faceColours, region, colour) {
    const ends = region ? readIndices(region) : [];
    for (let i = 0; i < ends.length; i += 2) faceColours.fill(colour, ends[i], ends[i + 1]);
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];
const mix = (a, b, share) => add(a, scale(subtract(b, a), share));
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const norm = a => Math.sqrt(dot(a, a));
const unit = a => scale(a, 1 / (norm(a) || 1));
const axisVector = axis => [0, 1, 2].map(other => +(other === axis));
const pointAt = (vertices, index) => [vertices[3 * index], vertices[3 * index + 1], vertices[3 * index + 2]];
const pointsOf = vertices => Array.from({length: vertices.length / 3}, (_, i) => pointAt(vertices, i));
const largest = values => values.reduce((most, value) => value > most ? value : most, -Infinity);
const smallest = values => values.reduce((least, value) => value < least ? value : least, Infinity);

/* By a quaternion, w x y z. */
function rotate(turn, vector) {
    const axis = [turn[1], turn[2], turn[3]], twice = scale(cross(axis, vector), 2);
    return add(add(vector, scale(twice, turn[0])), cross(axis, twice));
}
