#include "cli/station.h"

#include <malloc.h>
#include <sys/resource.h>

#define MAPPED_ALLOCATION_MIN (1024 * 1024)

const struct option_spec station_options[] = {
    { .name = "npm-upstream",
      .value = "URL",
      .help = "the npm registry (default: the one this host's npm uses)",
      .is_setting = true },
    { .name = "pypi-upstream",
      .value = "URL",
      .help = "the Python simple index (default: the one this host's pip uses)",
      .is_setting = true },
    { .name = "profile",
      .value = "NAME",
      .help = "the thresholds to apply (default \"default\"; \"audit\" only reports)",
      .is_setting = true },
    { .name = "rules",
      .value = "DIR",
      .help = "profiles that add to the shipped ones, or replace them",
      .is_setting = true },
    { .name = "allowlists",
      .value = "DIR",
      .help = "allowlists that add to the shipped ones, or replace them",
      .is_setting = true },
    { .name = "offline", .help = "serve from the cache alone", .is_setting = true },
    { 0 },
};

static bool is_this_gate(const struct url *url, const struct listener *listener, const char *public_url)
{
    bool is_local = str_is(url->host, "localhost") || str_is(url->host, "127.0.0.1");
    bool same_host = str_is(url->host, listener->host) ||
                     (is_local && (listener->any_address || strcmp(listener->host, "127.0.0.1") == 0));
    struct str rest = url->text;
    return (same_host && str_is(url->port, listener->port)) ||
           (public_url && str_eat(&rest, public_url) &&
            (str_is(rest, "/npm/") || str_is(rest, "/pypi/simple/")));
}

/* A loop by another name or through a proxy shows only when a request comes back; see FETCH_LOOP_HEADER. */
static bool check_no_loop(const struct station *station, const char *public_url, struct err *err)
{
    const upstream_list *upstreams = &station->gate_config.upstreams;
    for (size_t i = 0; i < upstreams->count; i++)
        if (is_this_gate(&upstreams->items[i].url, &station->listener, public_url))
            return err_set(err, ERR_INVALID,
                           "upstream \"%s\" is this gate itself; give the real registry with --%s-upstream",
                           upstreams->items[i].name.ptr, upstreams->items[i].ecosystem);
    return true;
}

bool station_prepare(struct station *station, struct invocation *invocation, const char *address,
                     struct err *err)
{
    const struct settings *settings = &invocation->settings;
    struct gate_config *config = &station->gate_config;
    *config = (struct gate_config){
        .fetcher = { .silence_ms = settings->upstream_timeout_ms, .offline = settings->offline },
        .revalidate_after_ms = settings->revalidate_after_ms,
        .cache_max_size = settings->cache_max_size,
        .cache_memory = settings->cache_memory,
        .max_listing_size = settings->max_listing_size,
        .max_file_size = settings->max_file_size,
        .max_sandbox_requests = settings->max_sandbox_connections,
        .max_logged_refusals = settings->max_logged_refusals,
    };
    station->server_config = (struct server_config){
        .max_connections = settings->max_connections,
        .redirect_after_ms = settings->redirect_after_ms,
    };
    return profiles_load(invocation->arena, settings->rules, settings->allowlists, &config->profiles, err) &&
           (config->default_profile = profiles_find(&config->profiles, str_from(settings->profile), err)) &&
           settings_upstreams(invocation->arena, settings, &config->upstreams, err) &&
           listener_open(address, &station->listener, err) &&
           check_no_loop(station, settings->public_url, err) &&
           folder_open(&station->folder, settings, STORE_CREATE, err) &&
           folder_open_log(&station->folder, err);
}

bool station_start(struct station *station, const sigset_t *awaited, struct err *err)
{
    (void)signal(SIGPIPE, SIG_IGN);
    pthread_sigmask(SIG_BLOCK, awaited, NULL);
    /* Left to adapt, glibc would come to keep the memory of large listings after they are freed. */
    mallopt(M_MMAP_THRESHOLD, MAPPED_ALLOCATION_MIN);

    station->gate_config.audit = station->folder.audit;
    station->server_config.gate = station->gate = gate_open(&station->gate_config, err);
    return station->gate &&
           (station->server = server_start(&station->server_config, &station->listener, err));
}

void station_stop(struct station *station)
{
    if (station->gate)
        gate_stop(station->gate);
    server_free(TAKE(station->server));
    gate_free(TAKE(station->gate));
    listener_close_p(&station->listener);
}

void station_close_p(struct station *station)
{
    station_stop(station);
    folder_close_p(&station->folder);
}

void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

sigset_t signal_set(const int numbers[])
{
    sigset_t set;
    sigemptyset(&set);
    while (*numbers)
        sigaddset(&set, *numbers++);
    return set;
}
