#include "store/remote/certificates.h"

#include "base/util.h"

#include <unistd.h>

const char *bale_other_ca_bundle(const char *built_in) {
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Arch, Gentoo, NixOS */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora, RHEL */
        "/etc/pki/tls/certs/ca-bundle.crt",                  /* their older relatives */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
        "/etc/ssl/cert.pem",                                 /* Alpine, macOS, the BSDs */
    };
    if (!built_in || access(built_in, R_OK) == 0)
        return NULL;
    for (int i = 0; i < BALE_COUNT(bundles); i++)
        if (access(bundles[i], R_OK) == 0)
            return bundles[i];
    return NULL;
}
