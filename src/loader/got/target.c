#include "loader/got/target.h"

#include "base/macros.h"
#include "loader/got/needs.h"
#include "loader/got/scope.h"

struct classification {
	const char *name;
	const void *address;
	enum target_kind answer;
};

static bool classify_in(const struct image *image, void *data)
{
	struct classification *question = data;
	const Elf64_Sym *symbol;

	if (!image_holds(image, question->address))
		return false;
	symbol = image_symbol_at(image, question->name, question->address);
	if (image_is_lfi(image) || (symbol && symbol->st_shndx == SHN_UNDEF))
		question->answer = TARGET_COVERED;
	else if (symbol && ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC)
		question->answer = TARGET_DEFINITION;
	return true;
}

enum target_kind target_classify(const char *name, const void *address)
{
	struct classification question = { name, address, TARGET_FOREIGN };

	scope_each(classify_in, &question);
	return question.answer;
}

struct definitions {
	const struct image *user;
	const struct got_symbol *symbol;
	const char *version;
	struct load_order loaded;
	size_t count;
	void *first;
	void *global;
	void *own; /* among the dependencies */
};

static bool collect(const struct image *image, void *data)
{
	struct definitions *found = data;
	void *address = image_find(image, found->symbol->name, found->version);

	if (!address || image_is_lfi(image))
		return false;
	if (!found->count++)
		found->first = address;
	if (image_holds(image, RELAXED_LOAD(&found->symbol->global)))
		found->global = address;
	return false;
}

/* RTLD_DEEPBIND puts first the dependencies of the object that was opened, for all that it brings.
 */
static bool look_from_opened(const struct image *image, void *data)
{
	struct definitions *found = data;

	if (found->loaded.old_images) {
		found->loaded.old_images--;
		return false;
	}
	if (!needs_include(image, found->user->dynamic))
		return false;
	found->own = needs_find(image, found->symbol->name, found->version);
	return true;
}

static bool look_from_program(const struct image *program, void *data)
{
	struct definitions *found = data;

	if (needs_include(program, found->user->dynamic))
		found->loaded.order = GOT_GLOBAL_FIRST;
	return true;
}

static void *choose(struct definitions *found)
{
	const bool has_copies = found->symbol->has_copies;

	/* A program's own PLT entry hides the global definition. The C library always has one. */
	if (!found->global && !has_copies)
		found->global = found->first;
	if (!has_copies && (found->count == 1 || found->loaded.order == GOT_GLOBAL_FIRST))
		return found->global;
	if (found->loaded.order == GOT_OWN_FIRST) {
		scope_each(look_from_opened, found);
		return found->own ? found->own : found->global;
	}
	found->own = needs_find(found->user, found->symbol->name, found->version);
	if (!found->global || found->global == found->own)
		return found->own;
	if (found->count == 1)
		return found->global;
	scope_each(look_from_program, found);
	return found->loaded.order == GOT_GLOBAL_FIRST ? found->global : NULL;
}

void *target_predict(const struct image *user, struct got_symbol *symbol, const char *version,
		     struct load_order loaded)
{
	struct definitions found = {
		.user = user, .symbol = symbol, .version = version, .loaded = loaded
	};
	void *chosen;

	scope_each(collect, &found);
	chosen = choose(&found);
	if (!chosen && found.count > 1)
		RELAXED_STORE(&symbol->has_unsure_slot, true);
	if (chosen && chosen != found.own && symbol->has_copies)
		RELAXED_STORE(&symbol->needs_pin, true);
	return chosen && target_classify(symbol->name, chosen) == TARGET_DEFINITION ? chosen : NULL;
}
