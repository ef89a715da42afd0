/* Draws meshes with a depth buffer. It is plain script because remote desktops and virtual machines often
 * have no WebGL.
 *
 * An item has `vertices` and `triangles`, and a `colour`, which `faceColours` or `values` on a `ramp`
 * override. It may have `edges` (pairs of vertices) with an `edgeColour` and `edgeWidth`; an `opacity`; a
 * `shift`; a `bias` toward the eye, in m; `isUnlit`; `isCut`, if the section applies to it; and a `front`,
 * the only side from which it is seen. */

const KEY_LIGHT = [-0.36, -0.56, 0.75]; /* in the screen's axes: right, down, toward the eye */

class Raster {
    resize(width, height) {
        if (width === this.width && height === this.height) return;
        Object.assign(this, {width, height});
        this.image = new ImageData(width, height);
        this.pixels = new Uint32Array(this.image.data.buffer);
        this.glaze = new Uint32Array(width * height); /* the nearest of what is translucent */
        this.depths = new Float32Array(width * height);
        this.glazeDepths = new Float32Array(width * height);
    }

    /* For each vertex: x, y and nearness in pixels, its height over the section, and its place on the ramp.
     */
    project(item, camera, section) {
        const {vertices, values, ramp} = item, {right, up, toward, pixelsPerMetre} = camera;
        const shift = item.shift ?? [0, 0, 0], [x0, y0, z0] = subtract(camera.centre, shift);
        const points = new Float64Array(vertices.length / 3 * 5), cut = item.isCut && section;
        for (let i = 0, k = 0; i < vertices.length; i += 3, k += 5) {
            const x = vertices[i] - x0, y = vertices[i + 1] - y0, z = vertices[i + 2] - z0;
            points[k] = this.width / 2 + pixelsPerMetre * (x * right[0] + y * right[1] + z * right[2]);
            points[k + 1] = this.height / 2 - pixelsPerMetre * (x * up[0] + y * up[1] + z * up[2]);
            points[k + 2] =
                pixelsPerMetre * (x * toward[0] + y * toward[1] + z * toward[2] + (item.bias ?? 0));
            points[k + 3] = cut ? dot(cut.normal, pointAt(vertices, i / 3)) - cut.offset : -1;
            points[k + 4] = values ? ramp.place(values[i / 3]) : 0;
        }
        return points;
    }

    /* `thickness` is that of a plain line, in pixels. */
    draw(items, camera, section, thickness) {
        this.drawn = items.filter(({front}) => !front || dot(front, camera.toward) > 0)
                         .map(item => ({item, points: this.project(item, camera, section)}));
        this.pixels.fill(0xffffffff);
        this.depths.fill(-Infinity);
        const translucent = this.drawn.filter(({item}) => item.opacity < 1);
        for (const {item, points} of this.drawn)
            if (!(item.opacity < 1)) this.fillItem(item, points, this.pixels, this.depths);
        if (translucent.length > 0) {
            this.glaze.fill(0);
            this.glazeDepths.set(this.depths);
            translucent.forEach(
                ({item, points}) => this.fillItem(item, points, this.glaze, this.glazeDepths));
            this.blendGlaze();
        }
        for (const {item, points} of this.drawn)
            for (let i = 0; i < (item.edges?.length ?? 0); i += 2)
                this.drawEdge(item, points, 5 * item.edges[i], 5 * item.edges[i + 1], thickness);
    }

    blendGlaze() {
        const top = new Uint8Array(this.glaze.buffer), bottom = this.image.data;
        for (let i = 0; i < top.length; i += 4)
            for (let k = 0; k < 3 && top[i + 3] > 0; k++)
                bottom[i + k] += (top[i + k] - bottom[i + k]) * top[i + 3] >> 8;
    }

    fillItem(item, points, pixels, depths) {
        const {triangles} = item;
        for (let i = 0; i < triangles.length; i += 3) {
            let a = 5 * triangles[i], b = 5 * triangles[i + 1], c = 5 * triangles[i + 2], other;
            if (points[a + 1] > points[b + 1]) other = a, a = b, b = other;
            if (points[b + 1] > points[c + 1]) other = b, b = c, c = other;
            if (points[a + 1] > points[b + 1]) other = a, a = b, b = other;
            this.fillTriangle(
                item, item.faceColours?.[i / 3] ?? item.colour ?? WHITE, points, a, b, c, pixels, depths);
        }
    }

    /* The corners are in order from the top. */
    fillTriangle(item, colour, points, a, b, c, pixels, depths) {
        const {width} = this, x0 = points[a], y0 = points[a + 1];
        const x1 = points[b] - x0, y1 = points[b + 1] - y0, x2 = points[c] - x0, y2 = points[c + 1] - y0;
        const area = x1 * y2 - x2 * y1;
        const top = Math.max(Math.ceil(y0 - 0.5), 0),
              bottom = Math.min(Math.ceil(y0 + y2 - 0.5), this.height);
        if (!(top < bottom && Math.abs(area) > 1e-9)) return;
        const slopeX = k =>
            ((points[b + k] - points[a + k]) * y2 - (points[c + k] - points[a + k]) * y1) / area;
        const slopeY = k =>
            ((points[c + k] - points[a + k]) * x1 - (points[b + k] - points[a + k]) * x2) / area;
        const depthX = slopeX(2), depthY = slopeY(2), cutX = slopeX(3), cutY = slopeY(3);
        const valueX = slopeX(4), valueY = slopeY(4), table = item.values && item.ramp.table;
        const facing = 1 / Math.sqrt(1 + depthX * depthX + depthY * depthY);
        const key = facing * (KEY_LIGHT[2] - depthX * KEY_LIGHT[0] - depthY * KEY_LIGHT[1]);
        const light = item.isUnlit ? 1 : 0.52 + 0.36 * Math.max(key, 0) + 0.12 * facing;
        const alpha = 255 * (item.opacity ?? 1) << 24;
        const plain = alpha | colour[2] * light << 16 | colour[1] * light << 8 | colour[0] * light;
        for (let row = top; row < bottom; row++) {
            const y = row + 0.5 - y0, long = x2 * y / y2;
            const short = y < y1 ? x1 * y / y1 : x1 + (x2 - x1) * (y - y1) / (y2 - y1);
            const left = Math.max(Math.ceil(x0 + Math.min(long, short) - 0.5), 0), x = left + 0.5 - x0;
            const end = row * width + Math.min(Math.ceil(x0 + Math.max(long, short) - 0.5), width);
            let depth = points[a + 2] + depthX * x + depthY * y, cut = points[a + 3] + cutX * x + cutY * y;
            let value = points[a + 4] + valueX * x + valueY * y;
            for (let at = row * width + left; at < end; at++, depth += depthX, cut += cutX, value += valueX) {
                if (!(depth > depths[at]) || cut > 0) continue;
                depths[at] = depth;
                const k = 3 * (value | 0);
                pixels[at] = table
                    ? alpha | table[k + 2] * light << 16 | table[k + 1] * light << 8 | table[k] * light
                    : plain;
            }
        }
    }

    drawEdge(item, points, a, b, thickness) {
        const {width, height, pixels} = this, depths = item.opacity < 1 ? this.glazeDepths : this.depths;
        const colour = item.edgeColour ?? INK,
              pixel = 255 << 24 | colour[2] << 16 | colour[1] << 8 | colour[0];
        const size = Math.max(Math.round(thickness * (item.edgeWidth ?? 1)), 1);
        const [dx, dy, dz, dCut] = [0, 1, 2, 3].map(k => points[b + k] - points[a + k]);
        let from = 0, to = 1; /* of the part that is on the screen */
        for (const [start, change, most] of [[points[a], dx, width], [points[a + 1], dy, height]]) {
            const ends = [-start / (change || 1e-9), (most - start) / (change || 1e-9)];
            from = Math.max(from, Math.min(...ends)), to = Math.min(to, Math.max(...ends));
        }
        const step = 1 / Math.max(Math.abs(dx), Math.abs(dy), 1);
        for (let share = from; share <= to; share += step) {
            if (points[a + 3] + dCut * share > 0) continue;
            const left = Math.round(points[a] + dx * share - size / 2),
                  depth = points[a + 2] + dz * share + 2 * size;
            const top = Math.round(points[a + 1] + dy * share - size / 2);
            for (let y = Math.max(top, 0); y < Math.min(top + size, height); y++)
                for (let x = Math.max(left, 0); x < Math.min(left + size, width); x++)
                    if (depth >= depths[y * width + x]) pixels[y * width + x] = pixel;
        }
    }

    /* The nearest named item at a pixel, and a function that gives any of its vertices' numbers there. */
    pick(x, y) {
        let found = null, nearest = -Infinity;
        for (const {item, points} of this.drawn ?? []) {
            for (let i = 0; item.describe && i < item.triangles.length; i += 3) {
                const a = 5 * item.triangles[i], b = 5 * item.triangles[i + 1], c = 5 * item.triangles[i + 2];
                const wa = (points[b] - x) * (points[c + 1] - y) - (points[c] - x) * (points[b + 1] - y);
                const wb = (points[c] - x) * (points[a + 1] - y) - (points[a] - x) * (points[c + 1] - y);
                const wc = (points[a] - x) * (points[b + 1] - y) - (points[b] - x) * (points[a + 1] - y);
                if (wa * wb < 0 || wb * wc < 0 || wc * wa < 0) continue;
                const blend = (first, second, third) =>
                    (wa * first + wb * second + wc * third) / (wa + wb + wc);
                const depth = blend(points[a + 2], points[b + 2], points[c + 2]);
                if (depth > nearest && blend(points[a + 3], points[b + 3], points[c + 3]) <= 0) {
                    nearest = depth;
                    found = {item, sample: values => blend(values[a / 5], values[b / 5], values[c / 5])};
                }
            }
        }
        return found;
    }
}
