/* A target's description: its folder's target.json, as docs/targets.md gives it. */
#ifndef TARGET_TARGET_H
#define TARGET_TARGET_H

#include "base/json.h"

#include <netinet/in.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6; /* its port lies where v4's does */
} socket_address;

socklen_t address_size(const socket_address *address);

typedef struct {
    const char *name;
    socket_address address;
    socket_address source; /* AF_UNSPEC if any will do */
    const char *port_name; /* or NULL */
    bool port_per_site;
    const char *path; /* a template, or NULL */
    bool probe_stream, probe_datagram;
} role;

typedef enum {
    TARGET_CONTAINER,
    TARGET_HOST,    /* commands on this host */
    TARGET_ADDRESS, /* a server that is already running */
    TARGET_STAND_IN /* for trying a driver: an address that plays every role, with every feature */
} target_kind;

typedef struct target {
    target_kind kind;
    char *name;
    char *engine_name; /* for images and containers, whose names cannot hold '@' */
    char *folder;
    char *original_folder;     /* for NAME@WORD, that of NAME; else NULL */
    char *borrowed_folder;     /* the one that `build_from` names; else NULL */
    const char *recipe_folder; /* the one of those three that has the Containerfile */
    const char *build_folder;  /* the one whose files a build can copy */
    list on_releases;          /* the NAME@RELEASE without a folder that were asked for */
    char *means;               /* for a bare name that stands for NAME@WORD, that; else NULL */
    struct target *original;   /* with `means`: what NAME's own folder describes */
    bool is_bundled;
    json_t *description;
    json_t *templates; /* the text of each of `files`, by its destination */
    const char *driver_name;
    bool in_default_set;
    role *roles;
    size_t role_count;
    size_t concurrency, max_sites, parallel, confirmations, start_timeout_ms;
} target;

/* Its one role is at this port of the loopback address. */
target *target_stand_in(uint16_t port);
void target_free(void *loaded);
const role *target_role(const target *described, const char *name);
bool target_has_features(const target *described, const json_t *features);
/* The first of them that the description lists under `lacks`; or NULL. */
const char *target_lacks_feature(const target *described, const json_t *features);
/* The first of a case's settings that the description does not name; or NULL. */
const char *target_lacks_setting(const target *described, const json_t *settings);

/* Fills `targets` from the given folders, then the bundled ones. The first of a name wins, and a
 * bundled name means what it does in `edition`. Release with list_free(targets, target_free). */
MUST_CHECK bool targets_load(const list *folders, size_t edition, list *targets, failure *why);
MUST_CHECK const target *target_named(const list *targets, const char *name, failure *why);

#endif
