// The waiting of each process over time, and under it the sums.
"use strict";

/** @typedef {{members: Process[], shown: Process, marks: [Process, Mark][]}} Row */

const MOST_ROWS = 200, MOST_MARKS = 4;
const WORKING = [128, 160, 200], WAITING = [238, 138, 28];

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
 * the one that is most unlike the job, with the marks of all.
 * @type {(processes: Process[]) => Row[]}
 */
const rowsOf = (processes) => {
	const size = Math.ceil(processes.length / MOST_ROWS);
	const median = processes.map((p) => p.permille).sort((a, b) => a - b)[processes.length >> 1];
	/** @type {(process: Process) => number} */
	const oddness = (process) => Math.abs(process.permille - median) + 20 * process.marks.length;

	return Array.from({ length: Math.ceil(processes.length / size) }, (_, row) => {
		const members = processes.slice(row * size, (row + 1) * size);
		const shown = members.reduce((a, b) => oddness(b) > oddness(a) ? b : a);
		/** @type {[Process, Mark][]} */
		const marks = members.flatMap((process) => process.marks.map(
			/** @returns {[Process, Mark]} */ (mark) => [process, mark]));

		// By kind: "end" and "failure" come before "fault", of which there may be many.
		marks.sort(([, a], [, b]) => a[0].localeCompare(b[0]));
		return { members, shown, marks: marks.slice(0, MOST_MARKS) };
	});
};

/** @type {(column: number, columns: number) => string} */
const describeColumn = (column, columns) => `around ${asDuration(data.lengthNs * (column + 0.5) / columns)}`;

/** @type {(figure: Element, lines: Row[], choose: Choose) => void} */
const addRanksByTime = (figure, lines, choose) => {
	const shown = lines.map((line) => line.shown);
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
			...lines[row].marks.filter(([, mark]) => isNear(mark, column)).map(([owner, mark]) =>
				(owner === shown[row] ? "" : `${owner.label}: `) + describeMark(mark)),
		].join("<br>"),
	};

	addAxis(figure, "top", cellTicks(rows, 20, (row) => lines[row].members[0].label));
	const area = addPlot(figure, plot, choose);

	paint(area, plot, (row, column) => {
		const level = waitingAt(row, column);

		return isNaN(level) ? [0, 0, 0, 0] : [...WORKING.map(
			(from, i) => from + (WAITING[i] - from) * Math.sqrt(level)), 90 + 165 * level];
	});
	area.classList.toggle("dense", lines.filter((line) => line.marks.length).length > MOST_BARS);
	lines.forEach((line, row) => line.marks.forEach(([, [kind, , first, last]]) =>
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
	const size = rows[0].members.length;
	const kinds = new Set(rows.flatMap((row) => row.marks.map(([, mark]) => mark[0])));

	addRanksByTime(figure, rows, choose);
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
