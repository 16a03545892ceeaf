/* Where this system keeps the certificates that it trusts. libcurl knows only where the system that
 * built it did, which for a wheel is another one. */
#ifndef BALE_STORE_REMOTE_CERTIFICATES_H
#define BALE_STORE_REMOTE_CERTIFICATES_H

/* The file to use in place of `built_in`, which is libcurl's. Null if that one serves, or if the
 * system has none. */
const char *bale_other_ca_bundle(const char *built_in);

#endif
