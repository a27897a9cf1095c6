# Pieces of patterns that several files use, as <<name>>. Your own rules may use them too.
#
# To stay linear, a repeat is either bounded, or possessive and followed by (*SKIP).

terms:
  quote: '["''`]'

  # What stands between a program and its argument, in a shell line or in spawn("npm", ["publish"]).
  then: '["''`,\s\[]{1,8}+'

  shell: (?:(?:ba|z|da|k|a|c|fi)?sh|powershell|pwsh|cmd)(?:\.exe)?

  interpreter: \b(?:<<shell>>|(?:node|nodejs|bun|deno|python[\d.]{0,5}|perl|ruby|php|osascript)(?:\.exe)?)

  # The right-hand side of a pipe that runs what it is given.
  into-interpreter: |
    \s?(?:(?:sudo|exec|nohup|xargs|(?:/usr/bin/)?env)\s(?:-\w{1,9}\s|\w{1,40}=\S{0,80}\s){0,4}+){0,2}+(?:/[\w/]{1,30}/)?
    (?:<<interpreter>>|\$\{?SHELL|(?i:iex|invoke-expression))(?![\w.(=\[-])(?!\s-m\s)

  downloader: \b(?:curl|wget)(?:\.exe)?(?=["'`\s])

  powershell-download: |
    \b(?i:iwr\s|irm\s|invoke-(?:webrequest|restmethod)|download(?:string|data|file)\s?\((?=\s?["'$])
    |start-bitstransfer|bitsadmin\s|certutil(?:\.exe)?\s-urlcache)

  # A call that asks a server for something, or the loading of a module that does.
  request: |
    \b(?:(?:fetch|urlopen|urlretrieve|axios|got|HTTPS?Connection|request\.Request)\s?\(
    |(?:https?|axios|got|requests|httpx|urllib3|superagent|needle|undici)(?:["'`]\s?\))?\s?\.
    (?:get|post|put|patch|request|stream|Session|PoolManager)\s?\(
    |(?:get|post|request)\(\s?(?:f?<<quote>>https?://|\{\s?host)|XMLHttpRequest\b)

  socket: |
    \b(?:(?:net|tls|dgram|dns)(?:["'`]\s?\))?(?:\.promises)?\.(?:connect|create[CS]|Socket\(|lookup|resolve)
    |socket(?:["']\))?\.(?:socket|create_connection|gethostbyname|getaddrinfo)\s?\(
    |WebSocket\s?\(|sendBeacon\s?\(|smtplib\.)

  # Any way out.
  network: |
    \b(?:<<request>>|<<socket>>|<<downloader>>|<<powershell-download>>|dev/(?:tcp|udp)/
    |(?:nc|ncat|netcat|socat|telnet|nslookup|dig|scp)\s[-\w$"`]|ping\s[-$])

  # Up to the opening bracket of a call that runs text as code.
  evaluate: |
    \b(?:(?<![.$])(?:eval|exec|Function)|eval(?:\)|["'`]\])|exec["']\)
    |(?:global|globalThis|window|builtins|__builtins__)\.(?:eval|exec|Function)
    |runIn(?:This|New)?Context|vm\.Script|compileFunction|(?<=\.)_compile)\s?\(

  # Up to the opening bracket of a call that starts a program.
  spawn: |
    \b(?:execSync|execFile(?:Sync)?|spawn(?:Sync)?|[pP]open|check_(?:call|output)|startfile
    |(?<![.$])(?:exec|fork|system)
    |(?:child_process|childProcess|cp|os|subprocess)(?:["'`]\s?\))?\.(?:exec\w{0,3}|fork|system|run|call))\s?\(

  # After such a bracket: the arguments that make the next one a program.
  as-program: \s?\[?(?:<<quote>>[\w/]{1,20}<<quote>>|sys\.executable|process\.execPath),\s?\[?.(?:-[ce]|/c).,\s?

  # The next command of a shell line, where it starts a file.
  then-run: |
    [&;\n]\s?(?:sudo\s|nohup\s)?
    (?:(?:/[\w/]{1,30}/)?(?:<<interpreter>>|source|\.(?=\s[./~$]))\s["']?[\w$~%./]{1,80}+(?<=\w)(?!\s?[=(])
    |(?:eval|<<shell>>\s-c)\s"?\$|(?:\./|/tmp/|/var/tmp/|/dev/shm/|~/)(?!configure|autogen)[\w.]
    |(?:start\s|-File\s)?["']?[\w$%:.\\/]{1,80}+(?<=\.exe|\.ps1|\.bat))

  # A call that writes a file.
  write: |
    \b(?:(?:append|write|copy)File(?:Sync)?|createWriteStream|write_(?:text|bytes)|shutil\.(?:copy\w{0,7}|move))\s?\(
    |["')\w],\s?(?:mode\s?=\s?)?["'][aw][bt+]{0,2}["']\s?[,)]|\.open\(["'][aw]
