/* The time slider, with events marked along it, and the cursors that follow it in the plots. */

const TONES = {
    good: GREEN,
    warn: ORANGE,
    bad: RED,
    plain: STEEL
};

class Timeline {
    /* An event is {from, to, tone, name, text}. `show` is called with each new frame. */
    constructor(times, events, show) {
        Object.assign(this, {times, events, show, cursors: []});
        const [min, max] = [times[0], times.at(-1)],
                    share = time => clamp((time - min) / (max - min) || 0, 0, 1);
        this.slider =
            slider("", "time", {min, max, initial: min}, () => this.seek(this.slider.input.valueAsNumber));
        this.slider.input.ariaLabel = "Time";
        this.slider.input.onkeydown = event => {
            const frames = {ArrowLeft: -1, ArrowRight: 1}[event.key];
            if (frames) {
                event.preventDefault();
                this.step(frames);
            }
        };
        const marks = events.map(event => {
            const mark = element(
                "span", {title: `${seconds(event.from)}: ${event.name}`, onclick: () => this.seek(event.to)});
            Object.assign(mark.style, {
                left: `${100 * share(event.from)}%`,
                width: `${100 * (share(event.to) - share(event.from))}%`,
                background: cssColour(TONES[event.tone])
            });
            return mark;
        });
        this.clock = element("output", {name: "clock", style: "width: 5.5em"});
        this.speed = choice(
            "Speed", "speed", [[1, "real time"], [0.2, "1/5"], [0.02, "1/50"], [10, "10 times"]], null);
        this.play = button("Play", "Play or pause", () => this.isPlaying ? this.pause() : this.start());
        this.play.style.width = "4.6em";
        this.node = controlRow(
            block(
                "", this.play, " ", button("‹", "The frame before", () => this.step(-1)), " ",
                button("›", "The next frame", () => this.step(1))),
            block("timeline", this.slider.input, block("events", marks)), this.clock);
    }

    /* To the nearest frame. */
    seek(time) {
        const {times} = this, after = times.findIndex(own => own >= time);
        const frame = after < 0                                          ? times.length - 1
            : after > 0 && time - times[after - 1] < times[after] - time ? after - 1
                                                                         : after;
        this.slider.input.value = this.time = clamp(time, times[0], times.at(-1));
        if (frame === this.frame) return;
        this.frame = frame;
        this.clock.value = seconds(Math.round(times[frame] * 1e6) / 1e6);
        this.cursors.forEach(move => move(times[frame]));
        this.show(frame);
    }

    step(frames) {
        this.pause();
        this.seek(this.times[clamp(this.frame + frames, 0, this.times.length - 1)]);
    }

    start() {
        if (this.frame === this.times.length - 1) this.seek(this.times[0]);
        this.isPlaying = true;
        this.play.textContent = "Pause";
        const advance = (before, now) => {
            this.seek(this.time + (now - before) / 1000 * this.speed.input.value);
            if (this.time >= this.times.at(-1))
                this.pause();
            else
                this.request = requestAnimationFrame(next => advance(now, next));
        };
        this.request = requestAnimationFrame(now => advance(now, now));
    }

    pause() {
        cancelAnimationFrame(this.request);
        this.isPlaying = false;
        this.play.textContent = "Play";
    }

    /* Gives each plot in `holder` the events and a cursor, and lets a click on it set the time. */
    link(holder) {
        for (const frame of holder ? holder.querySelectorAll("[data-range]") : []) {
            const [low, high] = frame.dataset.range.split(" ").map(Number), width = frame.width.baseVal.value;
            const band = (colour, opacity) => {
                const made = frame.cloneNode();
                made.removeAttribute("data-range");
                Object.assign(
                    made.style, {fill: cssColour(colour), stroke: "none", opacity, pointerEvents: "none"});
                frame.before(made);
                return (from, to = from) => {
                    const [left, right] =
                        [from, to].map(time => clamp(width * (time - low) / (high - low), 0, width));
                    made.setAttribute("x", left - 0.6);
                    made.setAttribute("width", right - left + 1.2);
                };
            };
            this.events.slice(0, 100).forEach(
                ({from, to, tone}) => band(TONES[tone], to > from ? 0.2 : 0.5)(from, to));
            this.cursors.push(band(INK, 0.9));
            this.cursors.at(-1)(this.times[this.frame]);
            Object.assign(frame.style, {pointerEvents: "all", cursor: "crosshair"});
            frame.onclick = event => {
                const box = frame.getBoundingClientRect();
                this.seek(low + (high - low) * (event.clientX - box.left) / box.width);
            };
        }
        return holder;
    }
}
