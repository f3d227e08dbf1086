#ifndef SMTP_CERTIFICATE_H
#define SMTP_CERTIFICATE_H

#include <cornercase/driver.h>

/* Adds cert.pem and key.pem to the case's set-up, so that no image or description holds a key.
 * They are made once in each process. */
void set_up_certificate(cc_plan *making);

#endif
