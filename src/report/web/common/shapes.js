/* Boxes round points, and the small meshes that a page makes for itself. */

class Box {
    constructor(points = []) {
        this.low = [Infinity, Infinity, Infinity];
        this.high = [-Infinity, -Infinity, -Infinity];
        points.forEach(point => this.include(point));
    }

    include(point) {
        for (let axis = 0; axis < 3; axis++) {
            this.low[axis] = point[axis] < this.low[axis] ? point[axis] : this.low[axis];
            this.high[axis] = point[axis] > this.high[axis] ? point[axis] : this.high[axis];
        }
    }

    isEmpty() {
        return !(this.low[0] <= this.high[0]);
    }

    centre() {
        return this.isEmpty() ? [0, 0, 0] : mix(this.low, this.high, 0.5);
    }

    diagonal() {
        return this.isEmpty() ? 0 : norm(subtract(this.high, this.low));
    }

    corners() {
        const corner = i => [0, 1, 2].map(axis => (i >> axis & 1 ? this.high : this.low)[axis]);
        return this.isEmpty() ? [] : [0, 1, 2, 3, 4, 5, 6, 7].map(corner);
    }
}

/* Two unit vectors at right angles to each other and to a third. */
function across(normal) {
    const first = unit(cross(Math.abs(normal[1]) < 0.9 ? [0, 1, 0] : [0, 0, 1], normal));
    return [first, cross(normal, first)];
}

function square(centre, normal, half) {
    const [u, v] = across(normal);
    return [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(
        ([a, b]) => add(centre, add(scale(u, a * half), scale(v, b * half))));
}

/* Convex polygons as one mesh, with their outlines. */
function meshOfPolygons(polygons) {
    const vertices = [], triangles = [], edges = [];
    for (const polygon of polygons) {
        const first = vertices.length / 3;
        polygon.forEach((point, i) => {
            vertices.push(...point);
            edges.push(first + i, first + (i + 1) % polygon.length);
            if (i >= 2) triangles.push(first, first + i - 1, first + i);
        });
    }
    return {vertices, triangles, edges};
}

/* `ends` has two points for each line. */
function meshOfLines(ends) {
    return {vertices: ends.flat(), triangles: [], edges: ends.map((_, i) => i)};
}

function boxFaces(box) {
    const corners = box.corners();
    return [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]].map(
        face => face.map(i => corners[i]));
}

function octahedron(centre, radius) {
    const tip = (face, axis) => add(centre, scale(axisVector(axis), face >> axis & 1 ? radius : -radius));
    return [0, 1, 2, 3, 4, 5, 6, 7].map(face => [0, 1, 2].map(axis => tip(face, axis)));
}

/* The part of a polygon where normal . point <= offset, and the points at which its outline leaves that. */
function clipPolygon(polygon, normal, offset) {
    const kept = [], crossings = [];
    polygon.forEach((point, i) => {
        const next = polygon[(i + 1) % polygon.length];
        const here = dot(normal, point) - offset, there = dot(normal, next) - offset;
        if (here <= 0) kept.push(point);
        if ((here <= 0) !== (there <= 0)) {
            crossings.push(mix(point, next, here / (here - there)));
            kept.push(crossings.at(-1));
        }
    });
    return {kept, crossings};
}

/* The ends of the lines in which a plane cuts a mesh. */
function sectionLines({vertices, triangles}, normal, offset) {
    const isKept = pointsOf(vertices).map(point => dot(normal, point) <= offset), ends = [];
    for (let i = 0; i < triangles.length; i += 3) {
        const a = triangles[i], b = triangles[i + 1], c = triangles[i + 2];
        if (isKept[a] !== isKept[b] || isKept[b] !== isKept[c])
            ends.push(...clipPolygon([a, b, c].map(k => pointAt(vertices, k)), normal, offset).crossings);
    }
    return ends;
}

/* The edges at which a mesh bends by more than `angle`, in radians; all inner ones if that is negative. */
function creases({vertices, triangles}, angle) {
    const normals = new Map(), edges = [], count = vertices.length / 3;
    for (let i = 0; i < triangles.length; i += 3) {
        const [a, b, c] = [0, 1, 2].map(k => pointAt(vertices, triangles[i + k]));
        const normal = unit(cross(subtract(b, a), subtract(c, a)));
        for (let k = 0; k < 3; k++) {
            const from = triangles[i + k], to = triangles[i + (k + 1) % 3],
                  other = normals.get(to * count + from);
            if (!other)
                normals.set(from * count + to, normal);
            else if (angle < 0 || dot(other, normal) < Math.cos(angle))
                edges.push(from, to);
        }
    }
    return edges;
}
