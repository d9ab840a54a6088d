/* As a program, one that does nothing; as a library, the least that a preload can cost. */
int main(void)
{
	return 0;
}
