// The traffic from each rank to each rank.
"use strict";

const MOST_FIGURES = 8, TRAFFIC = [63, 138, 224];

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
