# Pieces of patterns that several files use, as <<name>>. Your own rules may use them too.
#
# To stay linear, a repeat is either bounded, or possessive and followed by (*SKIP).

terms:
  quote: '["''`]'

  # What stands between a program and its argument, in a shell line or in spawn("npm", ["publish"]).
  then: '["''`,\s\[]{1,8}+'

  shell: \b(?:(?:ba|z|da|k|a|c|fi)?sh|powershell|pwsh|cmd)(?:\.exe)?

  interpreter: <<shell>>|\b(?:node|nodejs|bun|deno|python[\d.]{0,5}|perl|ruby|php|osascript)(?:\.exe)?

  # The right-hand side of a pipe that runs what it is given.
  into-interpreter: |
    \s?(?:(?:sudo|exec|nohup|(?:/usr/bin/)?env)\s(?:-\w{1,9}\s|\w{1,40}=\S{0,80}\s){0,4}+){0,2}+(?:/[\w/]{1,30}/)?
    (?:<<interpreter>>|\$\{?SHELL|(?i:iex|invoke-expression))(?![\w.(=\[-])(?!\s-m\s)

  downloader: \b(?:curl|wget)(?:\.exe)?(?=["'`\s])

  powershell-download: |
    \b(?i:iwr\s|irm\s|invoke-(?:webrequest|restmethod)|download(?:string|data|file)\s?\((?=\s?["'$])
    |start-bitstransfer|bitsadmin\s|certutil(?:\.exe)?\s-urlcache)

  # A call that asks a server for something.
  request: |
    \b(?:fetch|urlopen|urlretrieve|axios|got)\s?\(
    |\b(?:https?|axios|got|requests|httpx|urllib3|superagent|needle|undici)(?:["'`]\s?\))?\s?\.
    (?:get|post|put|patch|request|stream|Session|PoolManager)\s?\(
    |\bHTTPS?Connection\s?\(|\brequest\.Request\s?\(|\bXMLHttpRequest\b

  # Any way out.
  network: |
    <<request>>|<<downloader>>|<<powershell-download>>
    |\b(?:nc|ncat|netcat|socat|telnet|nslookup|dig|scp)\s[-\w$"`]|/dev/(?:tcp|udp)/
    |\b(?:net|tls|dgram|dns)(?:["'`]\s?\))?(?:\.promises)?\.(?:connect|create[CS]|Socket|lookup|resolve)
    |\bsocket(?:["']\))?\.(?:socket|create_connection|gethostbyname|getaddrinfo)\s?\(
    |\bWebSocket\s?\(|\bsendBeacon\s?\(|\bsmtplib\.

  # Up to the opening bracket of a call that runs text as code.
  evaluate: |
    (?<![\w.$])(?:eval|exec|Function)\s?\(
    |\b(?:global|globalThis|window|builtins|__builtins__)\.(?:eval|exec|Function)\s?\(
    |\beval(?:\)|["'`]\])\s?\(
    |\b(?:runIn(?:This|New)?Context|vm\.Script|compileFunction|_compile(?<=\._compile))\s?\(

  # Up to the opening bracket of a call that starts a program.
  spawn: |
    \b(?:execSync|execFile(?:Sync)?|spawn(?:Sync)?|[pP]open|check_(?:call|output)|startfile)\s?\(
    |(?<![\w.$])(?:exec|fork|system)\s?\(
    |\b(?:child_process|childProcess|cp|os|subprocess)(?:["'`]\s?\))?\.(?:exec\w{0,3}|fork|system|run|call)\s?\(

  # A call that writes a file.
  write: |
    \b(?:(?:append|write|copy)File(?:Sync)?|createWriteStream|write_(?:text|bytes)|shutil\.(?:copy\w{0,7}|move))\s?\(
    |["')\w],\s?(?:mode\s?=\s?)?["'][aw][bt+]{0,2}["']\s?[,)]|\.open\(["'][aw]
