#include "loader/got/target.h"

#include "loader/got/scope.h"

bool target_is_lfi(const struct image *image)
{
	return image_holds(image, (const void *)target_is_lfi);
}

struct question {
	const char *name;
	const void *address;
	enum target_kind answer;
};

static bool classify_in(const struct image *image, void *data)
{
	struct question *question = data;
	const Elf64_Sym *symbol;

	if (!image_holds(image, question->address))
		return false;
	symbol = image_symbol_at(image, question->name, question->address);
	if (target_is_lfi(image) || (symbol && symbol->st_shndx == SHN_UNDEF))
		question->answer = TARGET_COVERED;
	else if (symbol && ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC)
		question->answer = TARGET_DEFINITION;
	return true;
}

enum target_kind target_classify(const char *name, const void *address)
{
	struct question question = { name, address, TARGET_FOREIGN };

	scope_each(classify_in, &question);
	return question.answer;
}

struct definitions {
	const struct image *user;
	const struct got_symbol *symbol;
	const char *version;
	size_t count;
	void *first;
	void *global;
	size_t needed_count;
	void *needed; /* in a library that the user names */
};

static bool collect(const struct image *image, void *data)
{
	struct definitions *found = data;
	void *address = image_find(image, found->symbol->name, found->version);

	if (!address || target_is_lfi(image))
		return false;
	if (!found->count++)
		found->first = address;
	if (image_holds(image, RELAXED_LOAD(&found->symbol->global)))
		found->global = address;
	if (image_needs(found->user, image) && !found->needed_count++)
		found->needed = address;
	return false;
}

static void *choose(const struct definitions *found, enum got_order order)
{
	const bool is_program = !*found->user->path;

	if (found->count == 1 || is_program || !found->symbol->has_copies)
		return found->global ? found->global : found->first;
	if (found->global && order == GOT_GLOBAL_FIRST)
		return found->global;
	if (found->needed_count != 1)
		return NULL;
	return !found->global || found->global == found->needed || order == GOT_OWN_FIRST
		       ? found->needed
		       : NULL;
}

void *target_predict(const struct image *user, struct got_symbol *symbol, const char *version,
		     enum got_order order)
{
	struct definitions found = { .user = user, .symbol = symbol, .version = version };
	void *chosen;

	scope_each(collect, &found);
	chosen = choose(&found, order);
	if (!chosen && found.count > 1)
		RELAXED_STORE(&symbol->has_unsure_slot, true);
	return chosen && target_classify(symbol->name, chosen) == TARGET_DEFINITION ? chosen : NULL;
}
