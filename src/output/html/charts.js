// What the charts share: their data, which report.c and charts.c write, and an area of cells.
"use strict";

/**
 * @typedef {[number, string]} Series What the top level stands for, and a level for each column.
 * @typedef {[Series, Series, Series]} Activity Waiting, messages a second and bytes a second.
 * @typedef {[string, number, number, number, string]} Mark Kind, times, first, last, packed text.
 * @typedef {{label: string, rank: number, permille: number, activity: ?Activity, marks: Mark[],
 *            parts: string[]}} Process
 * @typedef {{first: number, last: number, perBin: number, bins: number, hasBytes: boolean,
 *            cells: number[]}} Matrix Each cell is two numbers: calls and bytes.
 * @typedef {{lengthNs: number, activity: ?Activity, matrix: ?Matrix, processes: Process[],
 *            pieces: string[]}} Data
 * @typedef {{name: string, rows: number, columns: number, height: string,
 *            describe: (row: number, column: number) => string,
 *            processAt?: (row: number, column: number) => Process | undefined}} Plot
 * @typedef {(process: Process | undefined) => void} Choose
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const MOST_BARS = 32;

/**
 * The reverse of packer.c; it gives HTML.
 * @type {(packed: string) => string}
 */
const unpack = (packed) => (packed.match(/[a-z]*[A-Z]/g) ?? []).map((digits) =>
	data.pieces[[...digits].reduce((sum, digit) => sum * 26 + parseInt(digit, 36) - 10, 0)],
).join("");

/**
 * Rounds down, as the tables do.
 * @type {(units: [number, string][]) => (n: number) => string}
 */
const inUnits = (units) => (value) => {
	const [size, name] = units.filter(([size]) => size <= value).pop() ?? units[0];
	const steps = value / size < 100 ? 10 : 1;

	return `${Math.floor(value * steps / size) / steps} ${name}`;
};
const asDuration = inUnits([[1, "ns"], [1e3, "us"], [1e6, "ms"], [1e9, "s"], [6e10, "min"],
	[36e11, "h"]]);
const asBytes = inUnits(["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((name, i) => [1024 ** i, name]));
/** @type {(value: number) => string} */
const asCount = (value) => Math.round(value).toLocaleString("en");
/** @type {(share: number) => string} */
const asShare = (share) => `${Math.round(share * 100)}%`;
/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) => `${100 * part / whole}%`;

/** @type {(parent: Element, tag: string, className?: string, text?: string) => HTMLElement} */
const add = (parent, tag, className = "", text = "") => parent.appendChild(
	Object.assign(document.createElement(tag), { className, textContent: text }));

/**
 * From 0 to 1, or NaN where no process ran.
 * @type {(series: Series, column: number) => number}
 */
const levelAt = ([, levels], column) =>
	levels[column] === " " ? NaN : (levels.charCodeAt(column) - 63) / 63;

/**
 * An area whose cells tell their values, to the mouse and to the arrow keys alike.
 * @type {(parent: Element, plot: Plot, choose: Choose) => HTMLElement}
 */
const addPlot = (parent, plot, choose) => {
	const area = add(parent, "div", "plot");
	const cursor = add(area, "div", "cursor"), tip = add(area, "div", "tip");
	let row = 0, column = 0;

	/** @type {(toRow: number, toColumn: number) => void} */
	const move = (toRow, toColumn) => {
		row = Math.max(0, Math.min(plot.rows - 1, Math.floor(toRow)));
		column = Math.max(0, Math.min(plot.columns - 1, Math.floor(toColumn)));
		const isLeft = column < plot.columns / 2;

		Object.assign(cursor.style, {
			left: percent(column, plot.columns), width: percent(1, plot.columns),
			top: percent(row, plot.rows), height: percent(1, plot.rows),
		});
		Object.assign(tip.style, {
			left: isLeft ? percent(column + 0.5, plot.columns) : "",
			right: isLeft ? "" : percent(plot.columns - column - 0.5, plot.columns),
			top: percent(row + 1, plot.rows),
		});
		tip.innerHTML = plot.describe(row, column);
	};
	const pick = () => {
		const process = plot.processAt?.(row, column);

		if (process)
			choose(process);
	};

	area.tabIndex = 0;
	area.style.height = plot.height;
	area.classList.toggle("picks", Boolean(plot.processAt));
	area.setAttribute("role", "application");
	area.setAttribute("aria-label", `${plot.name}. The arrow keys read it` +
		(plot.processAt ? ", and Enter chooses a process." : "."));
	tip.setAttribute("role", "status");
	area.onfocus = () => move(row, column);
	area.onpointermove = area.onpointerdown = (event) => {
		const box = area.getBoundingClientRect();

		move((event.clientY - box.top) / box.height * plot.rows,
			(event.clientX - box.left) / box.width * plot.columns);
	};
	area.onclick = pick;
	area.onkeydown = (event) => {
		/** @type {Record<string, number[]>} */
		const steps = {
			ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
			Home: [0, -Infinity], End: [0, Infinity],
		};
		const step = steps[event.key], stride = event.shiftKey ? 10 : 1;

		if (event.key === "Enter")
			pick();
		if (!step || event.altKey)
			return;
		event.preventDefault();
		move(row + step[0] * stride, column + step[1] * stride);
	};
	return area;
};

/**
 * A pixel for each cell, which the style sheet stretches. The colours are see-through, so that one
 * picture serves light, dark and print.
 * @type {(area: HTMLElement, plot: Plot, colourAt: (row: number, column: number) => number[]) => void}
 */
const paint = (area, { rows, columns }, colourAt) => {
	const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
	const image = new ImageData(columns, rows);

	for (let cell = 0; cell < rows * columns; cell++)
		image.data.set(colourAt(Math.floor(cell / columns), cell % columns), cell * 4);
	canvas.getContext("2d")?.putImageData(image, 0, 0);
	area.prepend(canvas);
	area.classList.toggle("ruled", rows > 1 && rows <= MOST_BARS);
	area.style.setProperty("--row", percent(1, rows));
};

/**
 * Steps from the bottom up.
 * @type {(area: HTMLElement, levels: number[], kind: string) => void}
 */
const fill = (area, levels, kind) => area.insertAdjacentHTML("afterbegin",
	`<svg class=${kind} viewBox="0 0 ${levels.length} 1" preserveAspectRatio=none><path d="M0 1` +
	levels.map((level) => `V${1 - (level || 0)}h1`).join("") + 'V1z"/></svg>');

/**
 * Each is a place from 0 to 1 and a text.
 * @type {(parent: Element, side: "left" | "top", ticks: [number, string][]) => void}
 */
const addAxis = (parent, side, ticks) => {
	const axis = add(parent, "div", side === "left" ? "across" : "down");

	for (const [place, text] of ticks)
		add(axis, "span", "", text).style[side] = percent(place, 1);
};

/**
 * Rounds up to 1, 2, 5, 10 and so on.
 * @type {(least: number) => number}
 */
const roundStep = (least) => {
	const power = 10 ** Math.floor(Math.log10(least));

	return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
};

/** @type {(count: number, most: number, textOf: (index: number) => string) => [number, string][]} */
const cellTicks = (count, most, textOf) => {
	const step = count <= most ? 1 : roundStep(count / most);

	return Array.from({ length: Math.ceil(count / step) },
		(_, i) => [(i * step + 0.5) / count, textOf(i * step)]);
};
