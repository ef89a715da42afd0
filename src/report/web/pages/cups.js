/* A gripper from behind its cups: each cup's seal sectors round its pressure. */

class CupMap {
    constructor(gripper, sealRamp) {
        Object.assign(this, {gripper, sealRamp, frame: 0, canvas: element("canvas", {role: "img"})});
        const deepest = largest(gripper.shapes.filter((_, i) => i % gripper.columns === SECTORS));
        this.vacuumRamp = new Ramp([WHITE, [60, 45, 110]], 0, Math.max(deepest, 1000));
        const keys = block(
            "keys", sealRamp.legend("ring: the seal of each sector", seal => seal ? "sealed" : "open"),
            this.vacuumRamp.legend("middle: vacuum, kPa", vacuum => rounded(vacuum / 1000, 2)));
        this.node = card(
            `Cups of ${gripper.name}, from behind, with its x to the right`,
            block("cups", this.canvas, keys));
        this.canvas.onpointermove = event => this.describe([event.offsetX, event.offsetY, 0]);
        new ResizeObserver(() => this.show(this.frame)).observe(this.canvas);
    }

    describe(point) {
        const index = this.centres.findIndex(centre => norm(subtract(centre, point)) <= this.radius);
        const cup = index >= 0 && this.gripper.cup(this.frame, index);
        this.canvas.title = cup ? `cup ${index}: vacuum ${(cup.vacuum / 1000).toFixed(1)} kPa; seals ${
                                          [...cup.sectors].map(seal => seal.toFixed(2)).join(" ")}`
                                : "";
    }

    show(frame) {
        const {canvas, gripper} = this, {clientWidth: width, clientHeight: height} = canvas,
                       box = gripper.localBox();
        const density = Math.max(devicePixelRatio, 2), sides = subtract(box.high, box.low);
        const pixelsPerMetre =
            Math.min(0.96 * Math.min(width / sides[0], height / sides[1]), 70 / gripper.sizes[0]);
        this.frame = frame;
        this.radius = gripper.sizes[0] * pixelsPerMetre;
        this.centres = gripper.places.map(place => {
            const [x, y] = scale(subtract(place, box.centre()), pixelsPerMetre);
            return [width / 2 + x, height / 2 - y, 0];
        });
        Object.assign(canvas, {width: density * width, height: density * height});
        const pen = canvas.getContext("2d");
        pen.scale(density, density);
        Object.assign(pen, {
            font: `${0.6 * this.radius}px system-ui, sans-serif`,
            textAlign: "center",
            textBaseline: "middle"
        });
        const cups = this.centres.map((_, i) => gripper.cup(frame, i));
        cups.forEach((cup, i) => this.drawCup(pen, cup, this.centres[i]));
        const sealed = cups.reduce((sum, cup) => sum + cup.sectors.filter(seal => seal > 0.5).length, 0);
        canvas.ariaLabel = `${sealed} of ${SECTORS * cups.length} sectors are sealed`;
    }

    drawCup(pen, {sectors, vacuum}, [x, y]) {
        const {radius} = this, angle = 2 * Math.PI / SECTORS;
        pen.lineWidth = 0.34 * radius;
        sectors.forEach((seal, k) => {
            pen.strokeStyle = cssColour(this.sealRamp.colour(seal));
            pen.beginPath();
            pen.arc(x, y, 0.83 * radius, -(k + 0.44) * angle, -(k - 0.44) * angle);
            pen.stroke();
        });
        pen.fillStyle = cssColour(this.vacuumRamp.colour(vacuum));
        pen.beginPath();
        pen.arc(x, y, 0.6 * radius, 0, 2 * Math.PI);
        pen.fill();
        pen.fillStyle = cssColour(this.vacuumRamp.place(vacuum) > 128 ? WHITE : INK);
        if (radius > 12) pen.fillText(Math.round(vacuum / 1000) || 0, x, y + 0.04 * radius);
    }
}
