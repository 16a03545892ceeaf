/* The progress bar on standard error, for the program and the Python package. */
#ifndef BALE_CLI_BAR_H
#define BALE_CLI_BAR_H

/* A `progress` callback. The bar appears once a thread's call has taken a second. */
void show_bar(void *user, double done);

/* For a call that has ended before it was done. */
void erase_bar(void);

#endif
