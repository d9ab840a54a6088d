// The report's timeline and matrix. report.c and charts.c write the data.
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
const MOST_ROWS = 200, MOST_BARS = 32, MOST_FIGURES = 8;
const WORKING = [128, 160, 200], WAITING = [238, 138, 28], TRAFFIC = [63, 138, 224];

/** The reverse of packer.c; it gives HTML. @type {(packed: string) => string} */
const unpack = (packed) => (packed.match(/[a-z]*[A-Z]/g) ?? []).map((digits) =>
	data.pieces[[...digits].reduce((sum, digit) => sum * 26 + parseInt(digit, 36) - 10, 0)],
).join("");

/** Rounds down, as the tables do. @type {(units: [number, string][]) => (n: number) => string} */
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

/** From 0 to 1, or NaN where no process ran. @type {(series: Series, column: number) => number} */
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

/** Steps from the bottom up. @type {(area: HTMLElement, levels: number[], kind: string) => void} */
const fill = (area, levels, kind) => area.insertAdjacentHTML("afterbegin",
	`<svg class=${kind} viewBox="0 0 ${levels.length} 1" preserveAspectRatio=none><path d="M0 1` +
	levels.map((level) => `V${1 - (level || 0)}h1`).join("") + 'V1z"/></svg>');

/** Each is a place from 0 to 1 and a text. @type {(parent: Element, side: "left" | "top", ticks: [number, string][]) => void} */
const addAxis = (parent, side, ticks) => {
	const axis = add(parent, "div", side === "left" ? "across" : "down");

	for (const [place, text] of ticks)
		add(axis, "span", "", text).style[side] = percent(place, 1);
};

/** The least of 1, 2, 5, 10 and so on that is at least @least. @type {(least: number) => number} */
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

/** @type {() => [number, string][]} */
const timeTicks = () => {
	const unit = [36e11, 6e10].find((size) => data.lengthNs >= 4 * size) ?? 1;
	const step = unit * roundStep(data.lengthNs / unit / 8);
	/** @type {(ns: number) => string} */
	const textOf = (ns) => unit === 1 && step >= 1e9 ? `${ns / 1e9} s` : asDuration(ns);

	return Array.from({ length: Math.floor(data.lengthNs / step) + 1 },
		(_, i) => [i * step / data.lengthNs, i ? textOf(i * step) : "0"]);
};

/** @type {(mark: Mark) => string} */
const describeMark = ([, times, first, last, what]) => unpack(what) + (times === 1
	? ` at ${asDuration(first)}`
	: ` ${asCount(times)} times, from ${asDuration(first)} to ${asDuration(last)}`);

/**
 * A row of a large job stands for several processes. Their mean would hide a straggler, so it shows
 * the one that is most unlike the job.
 * @type {(processes: Process[]) => {members: Process[], shown: Process}[]}
 */
const rowsOf = (processes) => {
	const size = Math.ceil(processes.length / MOST_ROWS);
	const median = processes.map((p) => p.permille).sort((a, b) => a - b)[processes.length >> 1];
	/** @type {(process: Process) => number} */
	const oddness = (process) => Math.abs(process.permille - median) + 1000 * process.marks.length;

	return Array.from({ length: Math.ceil(processes.length / size) }, (_, row) => {
		const members = processes.slice(row * size, (row + 1) * size);

		return { members, shown: members.reduce((a, b) => oddness(b) > oddness(a) ? b : a) };
	});
};

/** @type {(column: number, columns: number) => string} */
const describeColumn = (column, columns) => `around ${asDuration(data.lengthNs * (column + 0.5) / columns)}`;

/** @type {(figure: Element, shown: Process[], labels: string[], choose: Choose) => void} */
const addRanksByTime = (figure, shown, labels, choose) => {
	const rows = shown.length, columns = data.activity?.[0][1].length ?? 1;
	/** @type {(row: number, column: number) => number} */
	const waitingAt = (row, column) => levelAt(shown[row].activity?.[0] ?? [1, ""], column);
	/** @type {(mark: Mark, column: number) => boolean} */
	const isNear = ([, , first, last], column) => first / data.lengthNs * columns < column + 2 &&
		last / data.lengthNs * columns > column - 1;
	/** @type {Plot} */
	const plot = {
		name: "Waiting of each process over time", rows, columns,
		height: `${rows * Math.max(2, Math.min(28, Math.floor(400 / rows)))}px`,
		processAt: (row) => shown[row],
		describe: (row, column) => [
			`<b>${shown[row].label}</b>, ${describeColumn(column, columns)}`,
			isNaN(waitingAt(row, column)) ? "not running"
				: `waits ${asShare(waitingAt(row, column))} of the time`,
			...shown[row].marks.filter((mark) => isNear(mark, column)).map(describeMark),
		].join("<br>"),
	};

	addAxis(figure, "top", cellTicks(rows, 20, (row) => labels[row]));
	const area = addPlot(figure, plot, choose);

	paint(area, plot, (row, column) => {
		const level = waitingAt(row, column);

		return isNaN(level) ? [0, 0, 0, 0] : [...WORKING.map(
			(from, i) => from + (WAITING[i] - from) * Math.sqrt(level)), 90 + 165 * level];
	});
	area.classList.toggle("dense", shown.filter((process) => process.marks.length).length > MOST_BARS);
	shown.forEach((process, row) => process.marks.forEach(([kind, , first, last]) =>
		Object.assign(add(area, "i", `mark ${kind}`).style, {
			top: percent(row + 0.5, rows), left: percent(first, data.lengthNs),
			width: percent(last - first, data.lengthNs),
		})));
	const totals = add(figure, "div", "totals");

	totals.innerHTML = `<svg class=waiting viewBox="0 0 1000 ${rows}" preserveAspectRatio=none>` +
		`<path d="${shown.map((p, row) => `M0 ${row + (rows > MOST_BARS ? 0 : 0.2)}h${p.permille}` +
			`v${rows > MOST_BARS ? 1 : 0.6}H0z`).join("")}"/></svg>`;
	add(totals, "span", "", "in all");
};

/** @type {(figure: Element, activity: Activity, choose: Choose) => void} */
const addStrips = (figure, activity, choose) => {
	/** @type {[string, (value: number) => string][]} */
	const kinds = [["waiting", asShare], ["messages", (rate) => `${asCount(rate)}/s`],
		["bytes", (rate) => `${asBytes(Math.round(rate))}/s`]];

	kinds.forEach(([name, asText], kind) => {
		const series = activity[kind], columns = series[1].length;
		const levels = Array.from({ length: columns }, (_, column) => levelAt(series, column));

		if (!series[0])
			return;
		add(figure, "span", "label", name);
		const area = addPlot(figure, {
			name: `${name} over time`, rows: 1, columns, height: "34px",
			describe: (_, column) => `${describeColumn(column, columns)}<br>` +
				`${name}: about ${asText((levels[column] || 0) * series[0])}`,
		}, choose);

		fill(area, levels, kind ? "traffic" : "waiting");
		add(figure, "span", "peak", asText(series[0]));
	});
};

/** @type {(figure: Element, chosen: Process | undefined, choose: Choose) => void} */
const drawTimeline = (figure, chosen, choose) => {
	const activity = chosen ? chosen.activity : data.activity;

	figure.replaceChildren();
	if (!activity) {
		add(figure, "figcaption", "", "This process has no timeline.");
		return;
	}
	const rows = rowsOf(chosen ? [chosen] :
		data.processes.filter((process) => process.activity || process.marks.length));
	const shown = rows.map((row) => row.shown), size = rows[0].members.length;
	const kinds = new Set(shown.flatMap((process) => process.marks.map((mark) => mark[0])));

	addRanksByTime(figure, shown, rows.map((row) => row.members[0].label), choose);
	addStrips(figure, activity, choose);
	addAxis(figure, "left", timeTicks());
	const legend = add(figure, "figcaption");

	for (const [kind, text] of [["working", "not waiting"], ["waiting", "waiting"], ["fault", "injected fault"],
		["failure", "failure"], ["end", "last seen, with no exit"]])
		if (kinds.has(kind) || kind.startsWith("w"))
			add(legend, "span", "key", text).prepend(add(legend, "i", `swatch ${kind}`));
	if (size > 1)
		add(legend, "span", "", `Of every ${size} processes, the one most unlike the job is shown.`);
};

/** @type {(figure: Element, matrix: Matrix, chosen: Process | undefined, choose: Choose) => void} */
const drawMatrix = (figure, matrix, chosen, choose) => {
	const { first, last, perBin, bins, hasBytes, cells } = matrix;
	const own = chosen && chosen.rank >= 0 ? Math.floor((chosen.rank - first) / perBin) : -1;
	const asAmount = hasBytes ? asBytes : asCount;
	/** @type {(row: number, column: number) => number} */
	const callsAt = (row, column) => cells[2 * (row * bins + column)];
	/** @type {(row: number, column: number) => number} */
	const amountAt = (row, column) => cells[2 * (row * bins + column) + Number(hasBytes)];
	const most = cells.reduce((top, value, i) => i % 2 === Number(hasBytes) ? Math.max(top, value) : top, 1);
	/** @type {(bin: number) => string} */
	const ranksIn = (bin) => perBin === 1 ? `rank ${first + bin}`
		: `ranks ${first + bin * perBin}..${Math.min(last, first + (bin + 1) * perBin - 1)}`;
	/** @type {(count: number) => string} */
	const asCalls = (count) =>
		`${asCount(count)} ${hasBytes ? "call" : "message"}${count === 1 ? "" : "s"}`;
	/** @type {Plot} */
	const plot = {
		name: "Traffic from each rank to each rank", rows: bins, columns: bins,
		height: bins <= MOST_FIGURES ? `${bins * 2.5}rem` : "",
		processAt: (row) => data.processes.find((process) => process.rank === first + row * perBin),
		describe: (row, column) => `<b>${ranksIn(row)}</b> to <b>${ranksIn(column)}</b><br>` +
			(hasBytes ? `${asBytes(amountAt(row, column))} in ` : "") + asCalls(callsAt(row, column)),
	};
	const ticks = cellTicks(bins, 12, (bin) => `${first + bin * perBin}`);

	figure.replaceChildren();
	figure.setAttribute("style", `--bins: ${bins}`);
	add(figure, "span", "label", "from \\ to");
	addAxis(figure, "left", ticks);
	addAxis(figure, "top", ticks);
	const area = addPlot(figure, plot, choose);

	paint(area, plot, (row, column) => {
		const strength = callsAt(row, column) ? 40 + 215 * Math.sqrt(amountAt(row, column) / most) : 0;
		const isShown = own < 0 || row === own || column === own;

		return [...TRAFFIC, isShown ? Math.max(strength, own < 0 ? 0 : 14) : strength / 6];
	});
	if (bins <= MOST_FIGURES) {
		const figures = add(area, "div", "figures");

		for (let row = 0; row < bins; row++)
			for (let column = 0; column < bins; column++)
				add(figures, "span", "", callsAt(row, column) ? asAmount(amountAt(row, column)) : "");
	}
	const legend = add(figure, "figcaption");

	add(legend, "span", "key", `up to ${hasBytes ? asBytes(most) : asCalls(most)}`)
		.prepend(add(legend, "i", "swatch traffic"));
	if (perBin > 1)
		add(legend, "span", "", `Each row and column sums ${perBin} ranks.`);
};
