#include "admin/console_route.h"

#include "admin/browser.h"

extern const struct embedded_file console_files[];

static const char *media_type_of(struct str name)
{
    static const struct {
        const char *suffix, *type;
    } types[] = {
        { ".html", "text/html; charset=utf-8" },
        { ".js", "text/javascript; charset=utf-8" },
        { ".css", "text/css; charset=utf-8" },
        { ".svg", "image/svg+xml" },
    };
    for (size_t i = 0; i < COUNT(types); i++)
        if (str_ends(name, types[i].suffix))
            return types[i].type;
    return NULL;
}

const struct embedded_file *console_file_at(struct str path)
{
    struct str name = str_is(path, "/") ? STR("index.html") : str_skip(path, 1);
    for (const struct embedded_file *file = console_files; file->name; file++)
        if (str_is(name, file->name) && media_type_of(name))
            return file;
    return NULL;
}

bool console_route(struct exchange *exchange, const struct embedded_file *file)
{
    if (!exchange_is_read(exchange))
        return reply_error_with(exchange, MHD_HTTP_METHOD_NOT_ALLOWED,
                                "The console's files can only be read.", HEADERS({ "Allow", "GET, HEAD" }));
    exchange->standing_headers = browser_page_headers;
    return reply_constant(exchange, media_type_of(str_from(file->name)), file->text);
}
