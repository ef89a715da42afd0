/* The objects of a movie. Each gives its items at a frame, in the world's coordinates. */

const SECTORS = 12;
const MOST_CARTON_CELLS = 16; /* along a side of a face */
const CROWD_CELLS = 5000;     /* in one face each of all cartons */
const MOST_WIRED = 3000;      /* triangles of a film whose edges are drawn */
const SEAL_RAMP_STOPS = [RED, [235, 215, 170], BLUE];

class Actor {
    constructor(track, frameCount) {
        Object.assign(this, {name: track.name, kind: track.kind, sizes: track.sizes, columns: track.columns});
        this.mesh = readMesh(track);
        this.poses = readNumbers(track.poses);
        this.shapes = readNumbers(track.shapes);
        this.width = this.shapes.length / frameCount;
        this.isStatic = this.poses.length === 7 && (this.kind === "body" || this.kind === "plane");
        this.describe = () => this.name;
    }

    pose(frame) {
        const at = this.isStatic ? 0 : 7 * frame;
        return {
            position: [...this.poses.subarray(at, at + 3)],
            turn: [...this.poses.subarray(at + 3, at + 7)]
        };
    }

    shape(frame) {
        return this.shapes.subarray(frame * this.width, (frame + 1) * this.width);
    }

    placed(frame, vertices) {
        const {position: [x, y, z], turn} = this.pose(frame),
                                    [u, v, w] = [0, 1, 2].map(axis => rotate(turn, axisVector(axis)));
        const moved = new Float64Array(vertices.length);
        for (let i = 0; i < vertices.length; i += 3) {
            const a = vertices[i], b = vertices[i + 1], c = vertices[i + 2];
            moved[i] = x + a * u[0] + b * v[0] + c * w[0];
            moved[i + 1] = y + a * u[1] + b * v[1] + c * w[1];
            moved[i + 2] = z + a * u[2] + b * v[2] + c * w[2];
        }
        return moved;
    }

    local(frame, point) {
        const {position, turn: [w, ...axis]} = this.pose(frame);
        return rotate([-w, ...axis], subtract(point, position));
    }

    localBox() {
        return this.box ??= new Box(pointsOf(this.mesh.vertices));
    }

    /* Of a box round it. */
    corners(frame) {
        return pointsOf(this.placed(frame, this.localBox(frame).corners().flat()));
    }
}

class Body extends Actor {
    /* Whether its box lies between a point and an eye that is far off in the direction `toward`. */
    hides(point, toward) {
        const {low, high} = this.localBox();
        const far = norm(subtract(point, this.pose(0).position)) + norm(low) + norm(high);
        let sight = [point, add(point, scale(toward, far))].map(end => this.local(0, end));
        for (const axis of [0, 1, 2]) {
            sight = clipPolygon(sight, axisVector(axis), high[axis]).kept;
            sight = clipPolygon(sight, scale(axisVector(axis), -1), -low[axis]).kept;
        }
        return sight.length > 0;
    }

    items(frame, {sceneryOpacity}) {
        this.edges ??= creases(this.mesh, 0.5);
        const colour = this.isStatic ? STEEL : [150, 175, 200], opacity = this.isStatic ? sceneryOpacity : 1;
        return [{
            ...this.mesh,
            vertices: this.placed(frame, this.mesh.vertices),
            colour,
            opacity,
            edges: this.edges,
            edgeColour: scale(colour, 0.5),
            describe: opacity === 1 && this.describe
        }];
    }
}

class Plane extends Actor {
    normal(frame) {
        return rotate(this.pose(frame).turn, [0, 0, 1]);
    }

    /* A patch of it under `box`, with the shadows that `casters` throw straight onto it. From behind, where
     * it would hide the scene, it is only a grid. */
    ground(frame, box, casters) {
        const {position} = this.pose(frame), normal = this.normal(frame), size = box.diagonal() || 1;
        const drop = point => subtract(point, scale(normal, dot(subtract(point, position), normal)));
        const pitch = 10 ** Math.round(Math.log10(size / 8)), count = Math.ceil(0.6 * size / pitch);
        const [u, v] = across(normal), centre = drop(box.centre()), lines = [];
        for (let i = -count; i <= count; i++)
            for (const [along, aside] of [[u, v], [v, u]])
                lines.push(...[-count, count].map(
                    end => add(centre, scale(add(scale(along, end), scale(aside, i)), pitch))));
        const shadowOf = item => ({
            isUnlit: true,
            front: normal,
            vertices: pointsOf(item.vertices).flatMap(drop),
            triangles: item.triangles,
            colour: [212, 217, 224],
            bias: -0.01 * size
        });
        return [
            {
                ...meshOfPolygons([square(centre, normal, count * pitch)]),
                isUnlit: true,
                front: normal,
                edges: [],
                colour: [238, 241, 245],
                bias: -0.02 * size
            },
            {...meshOfLines(lines), edgeColour: [220, 225, 232], bias: -0.018 * size},
            ...casters.map(shadowOf)
        ];
    }
}

/* A face stands out by the sum of q sin(m pi u) sin(n pi v), as in sim/carton/deflection.c. */
class Carton extends Actor {
    constructor(track, frameCount, cartonCount) {
        super(track, frameCount);
        this.waves = track.waves;
        const even = 2 * Math.round(Math.sqrt(CROWD_CELLS / cartonCount) / 2);
        this.cells = this.waves > 0 ? clamp(even, 2, MOST_CARTON_CELLS) : 1;
        this.box = new Box([scale(this.sizes, -0.5), scale(this.sizes, 0.5)]);
        const side = this.cells + 1, triangles = [], edges = [];
        this.spots = [];
        for (let i = 0; i < 6 * side * side; i++) {
            const face = Math.floor(i / side / side), row = Math.floor(i / side) % side, column = i % side;
            this.spots.push({face, u: column / this.cells, v: row / this.cells});
            if (row < this.cells && column < this.cells)
                triangles.push(i, i + 1, i + side + 1, i, i + side + 1, i + side);
            if (row % this.cells === 0 && column < this.cells) edges.push(i, i + 1);
            if (column % this.cells === 0 && row < this.cells) edges.push(i, i + side);
        }
        this.mesh = {triangles, edges};
    }

    static axes(face) {
        return {
            normal: face >> 1,
            sign: face % 2 ? -1 : 1,
            first: face < 2 ? 1 : 0,
            second: face < 4 ? 2 : 1
        };
    }

    deflection(frame, {face, u, v}) {
        let sum = 0, at = frame * this.width + face * this.waves ** 2;
        const along = [];
        for (let n = 1; n <= this.waves; n++) along.push(Math.sin(n * Math.PI * v));
        for (let m = 1; m <= this.waves; m++) {
            const sine = Math.sin(m * Math.PI * u);
            for (let n = 0; n < this.waves; n++) sum += this.shapes[at++] * sine * along[n];
        }
        return sum;
    }

    /* In its own frame, and how far each vertex stands out. */
    bent(frame, gain) {
        const values = this.spots.map(spot => this.deflection(frame, spot)),
              vertices = new Float64Array(3 * values.length);
        this.spots.forEach(({face, u, v}, i) => {
            const {normal, sign, first, second} = Carton.axes(face);
            vertices[3 * i + normal] = sign * (this.sizes[normal] / 2 + gain * values[i]);
            vertices[3 * i + first] = (u - 0.5) * this.sizes[first];
            vertices[3 * i + second] = (v - 0.5) * this.sizes[second];
        });
        return {vertices, values};
    }

    /* The largest deflection of a frame, near enough to set a scale by. */
    peak(frame) {
        let most = 0;
        for (let i = 0; i < 54 && this.waves > 0; i++)
            most = Math.max(
                most,
                Math.abs(this.deflection(
                    frame,
                    {face: i % 6, u: (1 + Math.floor(i / 6) % 3) / 4, v: (1 + Math.floor(i / 18)) / 4})));
        return most;
    }

    /* How bending has moved the surface that a point of the world is within `reach` of. */
    bulge(frame, point, reach) {
        const {turn} = this.pose(frame), local = this.local(frame, point);
        for (let face = 0; face < 6; face++) {
            const {normal, sign, first, second} = Carton.axes(face);
            const u = local[first] / this.sizes[first] + 0.5, v = local[second] / this.sizes[second] + 0.5;
            if (Math.min(u, v) < 0 || Math.max(u, v) > 1) continue;
            const height = this.deflection(frame, {face, u, v});
            const nearness = 1 - Math.abs(sign * local[normal] - this.sizes[normal] / 2 - height) / reach;
            if (nearness > 0) return rotate(turn, scale(axisVector(normal), sign * height * nearness));
        }
        return [0, 0, 0];
    }

    items(frame, {gain, bendRamp}) {
        const {vertices, values} = this.bent(frame, gain);
        const describe = sample => `${this.name}: bent by ${millimetres(sample(values))} here`;
        return [{
            ...this.mesh,
            vertices: this.placed(frame, vertices),
            values,
            ramp: bendRamp,
            edgeColour: [110, 80, 45],
            describe
        }];
    }
}

class Film extends Actor {
    points(frame) {
        return this.columns === 3 ? this.shape(frame)
                                  : this.shape(frame).filter((_, i) => i % this.columns < 3);
    }

    localBox(frame) {
        return new Box(pointsOf(this.points(frame)));
    }

    items(frame, {wetRamp}) {
        const values = this.columns > 3 ? this.shape(frame).filter((_, i) => i % this.columns === 3) : null;
        const edges = values || this.mesh.triangles.length > 3 * MOST_WIRED
            ? []
            : this.edges ??= creases(this.mesh, -1);
        const describe = sample =>
            values ? `${this.name}: wet-out ${rounded(sample(values), 2)} here` : this.name;
        return [{
            ...this.mesh,
            vertices: this.placed(frame, this.points(frame)),
            colour: SKY,
            edges,
            edgeColour: [60, 140, 195],
            edgeWidth: 0.5,
            values,
            ramp: wetRamp,
            describe
        }];
    }
}

/* A carton whose every vertex is recorded. */
class Shell extends Actor {
    bent(frame, gain) {
        const rest = this.mesh.vertices, now = this.shape(frame), box = this.localBox();
        const values = pointsOf(rest).map((point, i) => {
            const shares =
                point.map((at, axis) => (at - box.centre()[axis]) / (box.high[axis] - box.low[axis]));
            const axis = shares.map(Math.abs).indexOf(Math.max(...shares.map(Math.abs)));
            return Math.sign(shares[axis]) * (now[3 * i + axis] - point[axis]);
        });
        return {vertices: rest.map((at, i) => at + gain * (now[i] - at)), values};
    }

    peak(frame) {
        return largest(this.shape(frame).map((at, i) => Math.abs(at - this.mesh.vertices[i])));
    }

    items(frame, style) {
        this.mesh.edges ??= creases(this.mesh, 0.5);
        return Carton.prototype.items.call(this, frame, style);
    }
}

class Gripper extends Actor {
    constructor(track, frameCount) {
        super(track, frameCount);
        this.places = pointsOf(this.mesh.vertices);
        const [radius, , height] = this.sizes, span = new Box(this.places);
        this.plate = new Box([
            add(span.low, [-radius / 2, -radius / 2, height]),
            add(span.high, [radius / 2, radius / 2, height + radius / 3])
        ]);
        this.box = new Box(
            [add(span.low, [-radius, -radius, 0]), add(span.high, [radius, radius, height + radius])]);
    }

    cup(frame, index) {
        const at = frame * this.width + index * this.columns,
              [vacuum, extension, ...tilt] = this.shapes.subarray(at + SECTORS, at + this.columns);
        return {
            place: this.places[index],
            sectors: this.shapes.subarray(at, at + SECTORS),
            vacuum,
            extension,
            tilt
        };
    }

    /* The lip's ring, the bellows' foot and its head, in the tool's frame. A sector lies between two
     * vertices. */
    rings({place, extension, tilt}) {
        const [lip, bellows, height] = this.sizes, points = [];
        for (let i = 0; i < 3 * SECTORS; i++) {
            const ring = Math.floor(i / SECTORS), turn = 2 * Math.PI * (i - 0.5) / SECTORS;
            const radius = ring === 0 ? lip : 0.62 * Math.min(bellows, lip), x = radius * Math.cos(turn),
                  y = radius * Math.sin(turn);
            const lipHeight = -(extension + tilt[0] * x + tilt[1] * y);
            points.push(
                place[0] + x, place[1] + y, place[2] + [lipHeight, lipHeight + 0.45 * lip, height][ring]);
        }
        return points;
    }

    items(frame, {gain, cartons, sealRamp}) {
        const cups = this.places.map((_, i) => this.cup(frame, i)), triangles = [], faceColours = [];
        const vertices = this.placed(frame, cups.flatMap(cup => this.rings(cup)));
        /* The lips stay on a face whose bending is exaggerated, and the tool rises with them. */
        const lifts = cups.map((_, cup) => Array.from({length: SECTORS}, (_, k) => {
            const lip = pointAt(vertices, 3 * SECTORS * cup + k),
                  bulges = gain === 1 ? [] : cartons.map(carton => carton.bulge(frame, lip, this.sizes[0]));
            return scale(bulges.reduce(add, [0, 0, 0]), gain - 1);
        }));
        const up = rotate(this.pose(frame).turn, [0, 0, 1]);
        const rise = lifts.flat().reduce((most, lift) => dot(lift, up) > dot(most, up) ? lift : most);
        for (let i = 0; i < vertices.length / 3; i++) {
            const cup = Math.floor(i / SECTORS / 3), ring = Math.floor(i / SECTORS) % 3, sector = i % SECTORS;
            vertices.set(add(pointAt(vertices, i), ring < 2 ? lifts[cup][sector] : rise), 3 * i);
            if (ring === 2) continue;
            const next = i - sector + (sector + 1) % SECTORS,
                  colour = ring === 0 ? sealRamp.colour(cups[cup].sectors[sector]) : [120, 128, 140];
            triangles.push(i, next, next + SECTORS, i, next + SECTORS, i + SECTORS);
            faceColours.push(colour, colour);
        }
        const plate = meshOfPolygons(boxFaces(this.plate));
        return [
            {vertices, triangles, faceColours, describe: this.describe}, {
                ...plate,
                vertices: this.placed(frame, plate.vertices),
                shift: rise,
                colour: STEEL,
                opacity: 0.35,
                edgeColour: [110, 118, 130]
            }
        ];
    }
}

function readActors(tracks, frameCount) {
    const kinds = {plane: Plane, body: Body, carton: Carton, shell: Shell, gripper: Gripper, film: Film};
    const cartonCount = tracks.filter(track => track.waves > 0).length;
    return tracks.map(track => new kinds[track.kind](track, frameCount, cartonCount));
}
