/* Calls answer.c through the GOT. */
int answer(void);
int other_answer(void);
int ask(void);
int ask_other(void);

#ifdef OLD
__asm__(".symver answer, answer@ANSWER_1");
#endif

int ask(void)
{
	return answer();
}

int ask_other(void)
{
	return other_answer();
}
