#include "http/connect_head.h"

#include "http/link.h"
#include "http/negotiate.h"

#define METHOD "CONNECT "

bool connect_head_begins(struct str bytes)
{
    return bytes.len && str_eq(str_head(bytes, sizeof METHOD - 1), str_head(STR(METHOD), bytes.len));
}

size_t connect_head_measure(struct str bytes, size_t from)
{
    for (size_t end = from + 1; end <= bytes.len; end++)
        if (str_ends(str_head(bytes, end), "\n\r\n") || str_ends(str_head(bytes, end), "\n\n"))
            return end;
    return 0;
}

static struct str next_line(struct str *text)
{
    struct str line = STR_NONE;
    str_next(text, '\n', &line);
    str_eat_suffix(&line, "\r");
    return line;
}

bool connect_head_parse(struct str text, struct connect_head *out, struct err *err)
{
    struct connect_head head = { 0 };
    struct str line = next_line(&text), version, name, value;
    if (!str_eat(&line, METHOD) || !str_cut(line, ' ', &head.authority, &version) ||
        !(str_is(version, "HTTP/1.1") || str_is(version, "HTTP/1.0")))
        return err_set(err, ERR_INVALID, "the request is not CONNECT HOST:PORT HTTP/1.1");
    head.keeps_alive = str_is(version, "HTTP/1.1");
    while ((line = next_line(&text)).len) {
        if (!str_cut(line, ':', &name, &value) || !name.len || !str_is_word(name, "!#$%&'*+-.^_`|~"))
            return err_set(err, ERR_INVALID, "a header of the CONNECT is not NAME: VALUE");
        if (str_is_nocase(name, "Connection") || str_is_nocase(name, "Proxy-Connection"))
            head.keeps_alive = head.keeps_alive && !negotiate_has_directive(value, "close");
        for (size_t i = 0; i < COUNT(forwarding_headers); i++)
            head.forwarded = head.forwarded || str_is_nocase(name, forwarding_headers[i]);
        if (!str_is_nocase(name, "Proxy-Authorization"))
            continue;
        value = value.len ? str_trim(value) : STR("");
        if (head.proxy_authorization.ptr && !str_eq(head.proxy_authorization, value))
            return err_set(err, ERR_INVALID, "the CONNECT has two credentials");
        head.proxy_authorization = value;
    }
    *out = head;
    return true;
}
