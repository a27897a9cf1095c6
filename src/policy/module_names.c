#include "policy/module_names.h"

#include "model/names.h"

/* In these tables a space follows each entry, and names have their ecosystem's normal form. */
static const char python_modules[] =
    "abc aifc annotationlib argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb "
    "binascii bisect builtins bz2 calendar cgi cgitb cmath cmd codecs codeop collections colorsys "
    "compileall concurrent configparser contextlib contextvars copy copyreg cpickle cprofile crypt "
    "cstringio csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email "
    "encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib "
    "functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html "
    "htmlparser http httplib idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json "
    "keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap "
    "modulefinder msilib msvcrt multiprocessing netrc nis nntplib ntpath nturl2path numbers opcode "
    "operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib "
    "poplib posix posixpath pprint profile pstats pty pwd py-compile pyclbr pydoc pydoc-data pyexpat "
    "queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors "
    "shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre-compile "
    "sre-constants sre-parse ssl stat statistics string stringio stringprep struct subprocess sunau "
    "symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap threading time "
    "timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing "
    "unicodedata unittest urllib urllib2 urlparse uu uuid venv warnings wave weakref webbrowser winreg "
    "winsound wsgiref xdrlib xml xmlrpc xmlrpclib zipapp zipfile zipimport zlib zoneinfo ";

static const char node_modules[] =
    "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel "
    "dns domain events fs http http2 https inspector module net os path perf_hooks process punycode "
    "querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi "
    "worker_threads zlib ";

/* MODULE:PROJECT */
static const char python_imports[] =
    "allauth:django-allauth antlr4:antlr4-python3-runtime argon2:argon2-cffi attr:attrs "
    "barcode:python-barcode bluetooth:pybluez bs4:beautifulsoup4 cairo:pycairo cassandra:cassandra-driver "
    "corsheaders:django-cors-headers crispy-forms:django-crispy-forms crypto:pycryptodome "
    "cryptodome:pycryptodomex cv2:opencv-python dateutil:python-dateutil "
    "debug-toolbar:django-debug-toolbar decouple:python-decouple discord:discord-py "
    "django-filters:django-filter dns:dnspython docx:python-docx dotenv:python-dotenv "
    "engineio:python-engineio faiss:faiss-cpu fitz:pymupdf gi:pygobject git:gitpython github:pygithub "
    "gitlab:python-gitlab google-protobuf:protobuf googleapiclient:google-api-python-client grpc:grpcio "
    "grpc-tools:grpcio-tools imblearn:imbalanced-learn jenkins:python-jenkins jose:python-jose jwt:pyjwt "
    "kafka:kafka-python ldap:python-ldap magic:python-magic markdown-it:markdown-it-py "
    "memcache:python-memcached mpl-toolkits:matplotlib multipart:python-multipart mysqldb:mysqlclient "
    "nacl:pynacl nmap:python-nmap opencv:opencv-python opengl:pyopengl openssl:pyopenssl osgeo:gdal "
    "paho:paho-mqtt pdfminer:pdfminer-six pil:pillow pkg-resources:setuptools pptx:python-pptx "
    "pylab:matplotlib pythoncom:pywin32 pytorch:torch pywt:pywavelets rest-framework:djangorestframework "
    "rest-framework-simplejwt:djangorestframework-simplejwt ruamel:ruamel-yaml serial:pyserial "
    "skimage:scikit-image sklearn:scikit-learn skopt:scikit-optimize slugify:python-slugify smb:pysmb "
    "snappy:python-snappy socketio:python-socketio socks:pysocks speech-recognition:speechrecognition "
    "telebot:pytelegrambotapi telegram:python-telegram-bot umap:umap-learn usb:pyusb "
    "websocket:websocket-client win32api:pywin32 win32com:pywin32 win32con:pywin32 win32gui:pywin32 "
    "wx:wxpython xdist:pytest-xdist yaml:pyyaml zmq:pyzmq ";

/* The entry that begins with the name, and has `end` after that. */
static struct str find_entry(struct str table, struct str name, char end)
{
    for (const char *at = table.ptr, *last = at + table.len; name.len && at < last; at++) {
        at = memmem(at, (size_t)(last - at), name.ptr, name.len);
        if (!at)
            break;
        if ((at == table.ptr || at[-1] == ' ') && at[name.len] == end)
            return str_before((struct str){ at, (size_t)(last - at) }, ' ');
    }
    return STR_NONE;
}

#define TABLE(array) ((struct str){ (array), sizeof(array) - 1 })

static struct imitation find_for_python(struct str name)
{
    struct str import = find_entry(TABLE(python_imports), name, ':');
    if (import.len)
        return (struct imitation){ str_after_last(import, ':'), "is the import name of",
                                   .is_installable = true };
    return (struct imitation){ find_entry(TABLE(python_modules), name, ' '),
                               "has the name of Python's own module", .is_installable = false };
}

static struct imitation find_for_node(struct str name)
{
    struct buf module = BUF_ON_STACK(PACKAGE_NAME_MAX);
    for (size_t i = 0; i < name.len; i++)
        buf_addc(&module, (char)(name.ptr[i] == '-' ? '_' : name.ptr[i]));
    return (struct imitation){ find_entry(TABLE(node_modules), buf_text(&module), ' '),
                               "has the name of Node's own module", .is_installable = false };
}

bool module_name_find(const struct dialect *dialect, struct str name, struct imitation *out)
{
    struct imitation found = dialect == &dialect_pypi ? find_for_python(name) : find_for_node(name);
    if (found.name.len)
        *out = found;
    return found.name.len;
}
