/* Questions for the user. They go through the terminal itself: standard input is the app's. */
#ifndef HOST_CONSOLE_PROMPT_H
#define HOST_CONSOLE_PROMPT_H

#include <stdbool.h>

bool can_prompt(void);

/* Return the line typed, for the caller to free with forget_secret; NULL if there is none. */
char *prompt_visible(const char *question);
char *prompt_hidden(const char *question);

/* Wipes and frees. Accepts NULL. */
void forget_secret(char *secret);

#endif
