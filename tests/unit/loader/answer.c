/* A library whose results tell which copy and version was called. */
#ifndef BASE
#define BASE 0
#endif

int answer_1(void);
int answer_2(void);
int other_answer(void);

int answer_1(void)
{
	return BASE + 1;
}
__asm__(".symver answer_1, answer@ANSWER_1");

int answer_2(void)
{
	return BASE + 2;
}
__asm__(".symver answer_2, answer@@ANSWER_2");

int other_answer(void)
{
	return BASE + 3;
}
