#include "cli/top/screen.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/interrupt.h"
#include "output/unicode.h"

#define KEYS "q quit  Tab next pane  arrows, PgUp, PgDn, Home, End scroll"
#define SHARED_HEIGHT 12 /* with fewer lines for the panes, only the focused one is shown */
#define PANE_TOP 2	 /* its heading and titles */
#define COLUMN_STEP 8
#define VERDICT_HEIGHT 3

bool view_open(struct view *view)
{
	setlocale(LC_CTYPE, "");
	view->utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	view->terminal = newterm(NULL, stdout, stdin);
	if (!view->terminal)
		return false;
	if (!tigetstr("cup")) {
		view_close(view);
		return false;
	}
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	return true;
}

void view_close(struct view *view)
{
	endwin();
	delscreen(view->terminal);
}

static void draw_line(size_t y, const char *line, size_t first_column, attr_t style)
{
	line += printable_fit(line, strlen(line), first_column);
	attrset(style);
	mvhline((int)y, 0, ' ' | style, COLS);
	mvaddnstr((int)y, 0, line, (int)printable_fit(line, strlen(line), (size_t)COLS));
}

static size_t at_most(size_t value, size_t limit)
{
	return value < limit ? value : limit;
}

static void draw_pane(struct view *view, const struct frame *frame, enum pane_id id, size_t y,
		      size_t height)
{
	const struct pane *pane = &frame->panes[id];
	const size_t count = less_or_zero(pane->line_count, 1);
	const size_t top = height > PANE_TOP ? PANE_TOP : height - 1;
	const size_t shown = at_most(height - top, count);
	const size_t first = view->first_rows[id] = at_most(view->first_rows[id], count - shown);
	char heading[sizeof(pane->heading) + 80], range[72] = "";

	if (shown < count)
		snprintf(range, sizeof(range), " (%zu-%zu of %zu)", first + 1, first + shown,
			 count);
	snprintf(heading, sizeof(heading), "%s%s%s", id == view->focus ? "> " : "  ", pane->heading,
		 range);
	if (top || !count)
		draw_line(y, heading, 0, id == view->focus ? A_REVERSE | A_BOLD : A_REVERSE);
	if (top == PANE_TOP && count)
		draw_line(y + 1, pane->lines[0], view->first_column, A_BOLD);
	for (size_t i = 0; i < shown; i++)
		draw_line(y + top + i, pane->lines[1 + first + i], view->first_column, A_NORMAL);
	if (id == view->focus)
		view->page_rows = shown;
}

/* Deals the lines out in turn to the panes that can use them. A hang matters most. */
static void share_height(const struct frame *frame, size_t room, size_t heights[PANE_COUNT])
{
	static const enum pane_id turns[] = { PANE_OUTSTANDING, PANE_PROCESSES, PANE_OPS,
					      PANE_OUTSTANDING };

	for (size_t before = 0; before != room;) {
		before = room;
		for (size_t i = 0; room && i < ARRAY_SIZE(turns); i++) {
			if (heights[turns[i]] <= frame->panes[turns[i]].line_count) {
				heights[turns[i]]++;
				room--;
			}
		}
	}
}

static size_t widest_line(const struct frame *frame)
{
	size_t widest = 0;

	for (const struct pane *pane = frame->panes; pane < frame->panes + PANE_COUNT; pane++) {
		for (size_t i = 0; i < pane->line_count; i++) {
			const size_t width =
				printable_width(pane->lines[i], strlen(pane->lines[i]));

			widest = width > widest ? width : widest;
		}
	}
	return widest;
}

/* Returns how many lines it took, from the second on. */
static size_t draw_verdict(const char *rest)
{
	size_t lines = 0;

	for (; *rest && lines < at_most(VERDICT_HEIGHT, (size_t)LINES / 6); lines++) {
		draw_line(1 + lines, rest, 0, A_BOLD);
		rest += printable_fit(rest, strlen(rest), (size_t)COLS);
	}
	return lines;
}

static void draw(struct view *view, const struct frame *frame)
{
	const bool has_borders = LINES > 4;
	size_t heights[PANE_COUNT] = { 0 }, y, room;

	erase();
	y = has_borders + draw_verdict(frame->verdict);
	room = (size_t)LINES - y - has_borders;
	if (view->first_column)
		view->first_column =
			at_most(view->first_column, less_or_zero(widest_line(frame), (size_t)COLS));
	if (room < SHARED_HEIGHT)
		heights[view->focus] = room;
	else
		share_height(frame, room, heights);
	if (has_borders) {
		draw_line(0, frame->summary, 0, A_BOLD);
		draw_line((size_t)LINES - 1, KEYS, 0, A_DIM);
	}
	for (enum pane_id id = 0; id < PANE_COUNT; y += heights[id++])
		if (heights[id])
			draw_pane(view, frame, id, y, heights[id]);
	refresh();
}

/* Positions may overshoot: drawing brings them back. */
static void press(struct view *view, const struct frame *frame, int key)
{
	size_t *row = &view->first_rows[view->focus];

	if (key == '\t' || key == KEY_BTAB)
		view->focus = (view->focus + (key == '\t' ? 1 : PANE_COUNT - 1)) % PANE_COUNT;
	else if (key == KEY_DOWN || key == 'j')
		++*row;
	else if (key == KEY_UP || key == 'k')
		*row = less_or_zero(*row, 1);
	else if (key == KEY_NPAGE || key == ' ')
		*row += view->page_rows;
	else if (key == KEY_PPAGE)
		*row = less_or_zero(*row, view->page_rows);
	else if (key == KEY_HOME || key == 'g')
		*row = 0;
	else if (key == KEY_END || key == 'G')
		*row = frame->panes[view->focus].line_count;
	else if (key == KEY_RIGHT || key == 'l')
		view->first_column += COLUMN_STEP;
	else if (key == KEY_LEFT || key == 'h')
		view->first_column = less_or_zero(view->first_column, COLUMN_STEP);
}

bool view_show(struct view *view, const struct frame *frame, uint64_t deadline_ns)
{
	/* Only a terminal is polled: at the end of a file or pipe, poll() would never block. */
	struct pollfd input = { .fd = isatty(STDIN_FILENO) ? STDIN_FILENO : -1, .events = POLLIN };

	while (!was_interrupted() && !(input.revents & (POLLHUP | POLLERR))) {
		const int key = getch();
		uint64_t left_ms;

		if (key == 'q' || key == 'Q')
			return false;
		press(view, frame, key);
		draw(view, frame);
		left_ms = less_or_zero(deadline_ns, clock_monotonic()) / NS_PER_MS;
		if (!left_ms)
			return true;
		/* A resize interrupts it, and then getch() takes in the new size. */
		if (key == ERR)
			poll(&input, 1, (int)left_ms);
	}
	return false;
}
