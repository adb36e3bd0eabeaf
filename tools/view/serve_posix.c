/* The server of `view --serve`. Every path begins with a secret, since any local user can connect.
 *
 *   /SECRET/                                the page
 *   /SECRET/spans?from=NS&to=NS&threads=0,3 a section of spans
 *   /SECRET/source?row=N                    a section of source
 */
#include <arpa/inet.h>
#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/text.h"
#include "view/document.h"
#include "view/source.h"
#include "view/zoom.h"

enum { SECRET_BYTES = 16, PREFIX_SIZE = 2 * SECRET_BYTES + 2, MAX_HEADERS_SIZE = 1 << 16 };
enum { HTTP_FORBIDDEN = 403, BACKLOG = 64 };
#define LATEST_NS (UINT64_C(1) << 61)

struct server {
    const struct view *view;
    struct digest digest;
    char prefix[PREFIX_SIZE + 1]; /* "/SECRET/" */
    char *page;
    size_t page_size;
};

static void reply(struct evhttp_request *request, int status, const char *type, const void *body,
                  size_t size)
{
    static const char *const fixed[][2] = {
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "frame-ancestors 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Content-Type-Options", "nosniff"},
    };
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        evhttp_add_header(headers, fixed[i][0], fixed[i][1]);
    evhttp_add_header(headers, "Content-Type", type);
    evbuffer_add(evhttp_request_get_output_buffer(request), body, size);
    evhttp_send_reply(request, status, NULL, NULL);
}

static void refuse(struct evhttp_request *request, int status, const char *reason)
{
    reply(request, status, "text/plain", reason, strlen(reason));
}

static void reply_section(struct evhttp_request *request, struct bytes section)
{
    reply(request, HTTP_OK, "application/octet-stream", section.items, section.count);
    free(section.items);
}

/* Another name that resolves here would make another site's scripts our own. The port may be any,
 * as it is through a tunnel. */
static bool is_from_our_page(const struct evkeyvalq *headers)
{
    const char *host = evhttp_find_header(headers, "Host");
    const char *origin = evhttp_find_header(headers, "Origin");
    size_t name = strlen("localhost"); /* and of 127.0.0.1 */
    if (!host || (strncmp(host, "127.0.0.1", name) != 0 && strncmp(host, "localhost", name) != 0))
        return false;
    const char *port = host + name;
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")]))
        return false;
    return !origin || (strncmp(origin, "http://", 7) == 0 && strcmp(origin + 7, host) == 0);
}

/* In a time that says nothing of how much was right. */
static bool has_secret(const struct server *server, const char *path)
{
    if (!path || strlen(path) < PREFIX_SIZE)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < PREFIX_SIZE; i++)
        difference |= path[i] ^ server->prefix[i];
    return !difference;
}

static bool read_number(const struct evkeyvalq *query, const char *key, uint64_t limit,
                        uint64_t *number)
{
    const char *text = evhttp_find_header(query, key);
    return text && text_read_count(text, number) && *number < limit;
}

static bool read_threads(const char *list, bool *threads, size_t count)
{
    for (char *end; list && *list; list = end + (*end == ',')) {
        uint64_t index = strtoull(list, &end, 10);
        if (end == list || index >= count)
            return false;
        threads[index] = true;
    }
    return list != NULL;
}

static void answer_spans(const struct server *server, struct evhttp_request *request,
                         const struct evkeyvalq *query)
{
    const struct selection *selection = server->view->selection;
    size_t count = selection->trace->threads.count;
    bool *threads = memory_new(count, sizeof *threads);
    uint64_t from_ns, to_ns;
    if (read_number(query, "to", LATEST_NS, &to_ns) &&
        read_number(query, "from", to_ns, &from_ns) &&
        read_threads(evhttp_find_header(query, "threads"), threads, count))
        reply_section(request, zoom_section(selection, &server->digest, threads, from_ns, to_ns));
    else
        refuse(request, HTTP_BADREQUEST, "Give from, a later to, and threads.\n");
    free(threads);
}

static void answer(struct evhttp_request *request, void *context)
{
    const struct server *server = context;
    const struct evhttp_uri *address = evhttp_request_get_evhttp_uri(request);
    const char *path = evhttp_uri_get_path(address), *text = evhttp_uri_get_query(address);
    if (!is_from_our_page(evhttp_request_get_input_headers(request)) || !has_secret(server, path)) {
        refuse(request, HTTP_FORBIDDEN, "Use the address that ftrace view --serve printed.\n");
        return;
    }
    path += PREFIX_SIZE;
    struct evkeyvalq query;
    evhttp_parse_query_str(text ? text : "", &query); /* which leaves it empty on failure */
    uint64_t row;
    if (!*path)
        reply(request, HTTP_OK, "text/html; charset=utf-8", server->page, server->page_size);
    else if (strcmp(path, "spans") == 0)
        answer_spans(server, request, &query);
    else if (strcmp(path, "source") == 0 && read_number(&query, "row", EVERY_ROW, &row))
        reply_section(request,
                      source_section(server->view->selection->trace, &server->digest, row));
    else
        refuse(request, HTTP_NOTFOUND, "There is no such page.\n");
    evhttp_clear_headers(&query);
}

/* Returns a socket, and sets `port` to its own; or -1. */
static int listen_on(uint16_t *port, struct error *error)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0 && evutil_make_listen_socket_reuseable(listener) == 0 &&
        bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, BACKLOG) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    fail(error, "cannot listen on 127.0.0.1:%u: %s.%s", *port, strerror(errno),
         *port ? " Choose another --port, or leave it out." : "");
    if (listener >= 0)
        close(listener);
    return -1;
}

/* Returns its path, or NULL. Only this user can read it. */
static char *write_signpost(const char *address)
{
    const char *folder = getenv("TMPDIR");
    char *path = memory_format("%s/ftrace-XXXXXX.html", folder && *folder ? folder : "/tmp");
    int file = mkostemps(path, strlen(".html"), O_CLOEXEC);
    if (file < 0) {
        free(path);
        return NULL;
    }
    dprintf(file, "<!doctype html><meta http-equiv=\"refresh\" content=\"0;url=%s\">\n", address);
    close(file);
    return path;
}

static void stop_loop(evutil_socket_t signal, short events, void *base)
{
    (void)signal;
    (void)events;
    event_base_loopbreak(base);
}

static void run(struct server *server, int listener, uint16_t port,
                void (*announce)(const char *address, const char *file))
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    signal(SIGPIPE, SIG_IGN); /* a browser may leave in the middle of an answer */
    struct event_base *base = event_base_new();
    struct evhttp *http = base ? evhttp_new(base) : NULL;
    if (!http || evhttp_accept_socket(http, listener) != 0)
        memory_exhausted();
    evhttp_set_allowed_methods(http, EVHTTP_REQ_GET);
    evhttp_set_max_headers_size(http, MAX_HEADERS_SIZE);
    evhttp_set_max_body_size(http, 0);
    evhttp_set_gencb(http, answer, server);
    struct event *stops[COUNT_OF(signals)];
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        event_add(stops[i] = evsignal_new(base, signals[i], stop_loop, base), NULL);

    char *address = memory_format("http://127.0.0.1:%u%s", port, server->prefix);
    char *signpost = write_signpost(address);
    announce(address, signpost);
    event_base_dispatch(base);
    if (signpost)
        unlink(signpost);
    free(signpost);
    free(address);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        event_free(stops[i]);
    evhttp_free(http);
    event_base_free(base);
}

bool view_serve(const struct view *view, uint16_t port,
                void (*announce)(const char *address, const char *file), struct error *error)
{
    struct server server = {.view = view, .prefix = "/"};
    uint8_t secret[SECRET_BYTES];
    if (getentropy(secret, sizeof secret) != 0)
        return fail(error, "cannot make a secret for the address: %s.", strerror(errno));
    for (size_t i = 0; i < SECRET_BYTES; i++)
        snprintf(server.prefix + 1 + 2 * i, 4, "%02x/", secret[i]);
    int listener = listen_on(&port, error);
    if (listener < 0)
        return false;

    server.digest = digest_get(view->selection, true);
    FILE *page = open_memstream(&server.page, &server.page_size);
    if (!page)
        memory_exhausted();
    document_write(view, &server.digest, true, page);
    if (fclose(page) != 0)
        memory_exhausted();
    run(&server, listener, port, announce);
    free(server.page);
    digest_free(&server.digest);
    return true;
}
