/* The 3D view: an orthographic camera that orbits, with z up. */

const VIEW_HINT = "Drag to turn, shift-drag to move, scroll to zoom, double-click to reset";
const MOST_PIXELS = 4e6, MOST_MOVING_PIXELS = 7e5;
const ZOOMS = [0.02, 1000];
const LINE_PIXELS = 14;
const REST_MILLISECONDS = 160; /* before a still picture is drawn finely */

class View {
    /* `compose` returns {items, legends, labels, section, focus}; all but the items are optional. */
    constructor(compose, {azimuth = -55, elevation = 24, isMetric = true} = {}) {
        Object.assign(this, {compose, isMetric, raster: new Raster(), framed: [], fingers: new Map()});
        this.home = {
            azimuth: numberSetting("azimuth", azimuth),
            elevation: numberSetting("elevation", elevation),
            zoom: clamp(numberSetting("zoom", 1), ...ZOOMS),
            pan: [0, 0, 0]
        };
        this.pose = {...this.home};
        this.canvas = element("canvas", {tabIndex: 0, role: "img", ariaLabel: `3D view. ${VIEW_HINT}`});
        this.readout = block("readout", settings.has("bare") ? "" : VIEW_HINT);
        this.legends = block("legends");
        this.node = block("view", this.canvas, this.readout, this.legends);
        this.listen();
        new ResizeObserver(() => this.redraw()).observe(this.canvas);
    }

    stage(...controlRows) {
        return block("card stage", this.node, ...controlRows);
    }

    /* Fits these points into the picture. */
    frame(points) {
        const {right, up, toward} = this.axes(this.home);
        const seen = new Box(points.map(point => [dot(point, right), dot(point, up), dot(point, toward)]));
        const [x, y, z] = seen.centre();
        this.middle = add(add(scale(right, x), scale(up, y)), scale(toward, z));
        this.extent = seen.diagonal() > 0 ? subtract(seen.high, seen.low) : [1, 1, 1];
        this.refresh();
    }

    /* Call it when what `compose` returns has changed. */
    refresh() {
        this.scene = null;
        this.redraw();
    }

    redraw() {
        delete this.canvas.dataset.still;
        clearTimeout(this.rest);
        /* A frame that is off the screen gets no animation frames, but its timer runs. */
        this.rest = setTimeout(() => this.paint(true), REST_MILLISECONDS);
        cancelAnimationFrame(this.request);
        this.request = requestAnimationFrame(() => this.paint(false));
    }

    axes({azimuth, elevation}) {
        const turn = azimuth * Math.PI / 180, rise = elevation * Math.PI / 180;
        const toward = [Math.cos(turn) * Math.cos(rise), Math.sin(turn) * Math.cos(rise), Math.sin(rise)];
        const right = [-Math.sin(turn), Math.cos(turn), 0];
        return {right, up: cross(toward, right), toward};
    }

    paint(isStill) {
        const {clientWidth: width, clientHeight: height} = this.canvas;
        if (width === 0 || height === 0) return;
        cancelAnimationFrame(this.request);
        if (!this.scene) {
            this.scene = this.compose();
            this.legends.replaceChildren(...(this.scene.legends ?? []).filter(Boolean));
        }
        const most = Math.sqrt((isStill ? MOST_PIXELS : MOST_MOVING_PIXELS) / (width * height));
        this.density = Math.min(isStill ? 2 : 1, most);
        this.camera = {
            ...this.axes(this.pose),
            centre: add(this.scene.focus ?? this.middle, this.pose.pan),
            pixelsPerMetre: 0.8 * this.pose.zoom * Math.min(width / this.extent[0], height / this.extent[1])
        };
        this.raster.resize(Math.ceil(width * this.density), Math.ceil(height * this.density));
        this.raster.draw(
            this.scene.items, {...this.camera, pixelsPerMetre: this.camera.pixelsPerMetre * this.density},
            this.scene.section, 0.7 * this.density);
        Object.assign(this.canvas, {width: this.raster.width, height: this.raster.height});
        const pen = this.canvas.getContext("2d");
        pen.putImageData(this.raster.image, 0, 0);
        pen.scale(this.density, this.density);
        this.annotate(pen, width, height);
        clearTimeout(this.rest);
        if (isStill)
            this.canvas.dataset.still = "";
        else
            this.rest = setTimeout(() => this.paint(true), REST_MILLISECONDS);
    }

    annotate(pen, width, height) {
        const {right, up, centre, pixelsPerMetre} = this.camera;
        const write = (text, x, y, colour) => {
            Object.assign(pen, {strokeStyle: "#fff", lineWidth: 3, fillStyle: cssColour(colour)});
            pen.strokeText(text, x, y);
            pen.fillText(text, x, y);
        };
        const line = (x, y, dx, dy, colour) => {
            Object.assign(pen, {strokeStyle: cssColour(colour), lineWidth: 1.5});
            pen.stroke(new Path2D(`M${x} ${y}l${dx} ${dy}`));
        };
        Object.assign(pen, {
            font: "12px system-ui, sans-serif",
            textAlign: "center",
            textBaseline: "middle",
            lineJoin: "round"
        });
        const taken = [];
        for (const {at, text, isMarked} of this.scene.labels ?? []) {
            const place = scale(subtract(at, centre), pixelsPerMetre), half = pen.measureText(text).width / 2;
            let x = width / 2 + dot(place, right);
            let y = height / 2 - dot(place, up);
            if (isMarked) {
                write("×", x, y, INK);
                y -= LINE_PIXELS;
            }
            if (x > 0 && x < width) x = clamp(x, half + 2, width - half - 2);
            while (taken.some(
                other => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < LINE_PIXELS))
                y -= LINE_PIXELS;
            taken.push({x, y, half});
            write(text, x, y, INK);
        }
        if (!this.isMetric) return;
        [RED, GREEN, BLUE].forEach((colour, axis) => {
            line(38, height - 34, 20 * right[axis], -20 * up[axis], colour);
            write("xyz"[axis], 38 + 28 * right[axis], height - 34 - 28 * up[axis], colour);
        });
        const most = 110 / pixelsPerMetre, decade = 10 ** Math.floor(Math.log10(most));
        const length = decade * [5, 2, 1].find(lead => lead * decade <= most * 1.001),
              bar = length * pixelsPerMetre;
        line(width - 16, height - 14, -bar, 0, INK);
        write(
            length < 1 ? millimetres(length) : `${rounded(length)} m`, width - 16 - bar / 2, height - 25,
            INK);
    }

    turn(dx, dy) {
        this.pose.azimuth -= 0.4 * dx;
        this.pose.elevation = clamp(this.pose.elevation + 0.4 * dy, -90, 90);
        this.redraw();
    }

    slide(dx, dy) {
        const {right, up, pixelsPerMetre} = this.camera;
        this.pose.pan =
            add(this.pose.pan, scale(subtract(scale(up, dy), scale(right, dx)), 1 / pixelsPerMetre));
        this.redraw();
    }

    magnify(factor) {
        this.pose.zoom = clamp(this.pose.zoom * factor, ...ZOOMS);
        this.redraw();
    }

    follow(event) {
        const before = this.fingers.get(event.pointerId), now = [event.clientX, event.clientY, 0];
        if (!before) {
            const hit = this.raster.pick(event.offsetX * this.density, event.offsetY * this.density);
            this.readout.textContent = hit ? hit.item.describe(hit.sample) : VIEW_HINT;
            return;
        }
        const other = [...this.fingers.values()].find(place => place !== before),
              [dx, dy] = subtract(now, before);
        this.fingers.set(event.pointerId, now);
        if (other) this.magnify(norm(subtract(now, other)) / norm(subtract(before, other)) || 1);
        if (other || event.shiftKey || event.buttons > 1)
            this.slide(dx / this.fingers.size, dy / this.fingers.size);
        else
            this.turn(dx, dy);
    }

    listen() {
        const {canvas} = this;
        const keys = {
            "ArrowLeft": () => this.turn(-25, 0),
            "ArrowRight": () => this.turn(25, 0),
            "ArrowUp": () => this.turn(0, -25),
            "ArrowDown": () => this.turn(0, 25),
            "+": () => this.magnify(1.25),
            "-": () => this.magnify(0.8)
        };
        canvas.onpointerdown = event => {
            canvas.setPointerCapture(event.pointerId);
            this.fingers.set(event.pointerId, [event.clientX, event.clientY, 0]);
        };
        canvas.onpointermove = event => this.camera && this.follow(event);
        canvas.onpointerup = canvas.onpointercancel = event => {
            this.fingers.delete(event.pointerId);
            ["azimuth", "elevation", "zoom"].forEach(name => remember(name, rounded(this.pose[name], 4)));
        };
        canvas.oncontextmenu = event => event.preventDefault();
        canvas.ondblclick = () => {
            this.pose = {...this.home};
            this.redraw();
        };
        canvas.onkeydown = event => {
            if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
            event.preventDefault();
            keys[event.key]();
        };
        /* In an index, the wheel belongs to the page. */
        if (window === window.top)
            canvas.addEventListener("wheel", event => {
                event.preventDefault();
                this.magnify(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)));
            }, {passive: false});
    }
}
