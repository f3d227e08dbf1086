#ifndef TARGET_STORAGE_H
#define TARGET_STORAGE_H

/* Without root, Debian 12's Podman would copy a whole image for every container. This chooses
 * overlay storage for a user who has neither settings nor storage yet, so it must come before
 * Podman's first run. Afterwards only a reset helps, which `doctor` leaves to the user. */
void storage_choose_overlay(void);

#endif
