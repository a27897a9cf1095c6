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

  # Up to the name of a module that is bound to some other name, or taken apart, so that its calls could be called anything.
  load-renamed: |
    \b(?:(?:require|import)\((?<=[=?:]require\(|[=?:]\srequire\(|await\simport\()
    (?<!https\s=\srequire\(|http\s=\srequire\(|net\s=\srequire\(|https=require\(|http=require\(|net=require\()
    |from(?<!\shttps\sfrom|\shttp\sfrom|\snet\sfrom))\s?<<quote>>(?:node:)?

  python-client: requests|httpx|aiohttp|urllib[23]|urllib\.request|http\.client

  renamed-client: |
    <<load-renamed>>(?:http[s2]?|axios|got|node-fetch|undici|request|superagent|needle)<<quote>>
    |\bhttps?(?<==http|=\shttp|=https|=\shttps)(?:\.(?:get|request))?[;,\n]|\bhttps?\s?:\s?https?[;,)\n]
    |\b<<python-client>>\s(?:as\s\w|import\s(?!url2|pathname2|getproxies))|\burllib\simport\srequest\b
    |\b(?:__import__|import_module)\(.<<python-client>>

  # A call that asks a server for something, or the loading of a module that does.
  request: |
    \b(?:(?:fetch|urlopen|urlretrieve|axios|got|HTTPS?Connection|request\.Request)\s?\(
    |(?:https?|axios|got|requests|httpx|urllib3|superagent|needle|undici)(?:["'`]\s?\))?\s?\.
    (?:get|post|put|patch|request|stream|Session|PoolManager)\s?\(
    |(?:get|post|put|request)\(\s?(?:f?<<quote>>https?://|(?:[\w.]{1,40}+,\s?)?\{\s?(?:host|method\b)
    |[\w.]{1,40}+,\s?(?:(?:data|json)=|(?:function\s?)?\(?(?:r|res|resp|response)\b\)?\s?(?:=>|\{)))
    |request\((?<=\w\.request\()|XMLHttpRequest\b|<<renamed-client>>)

  socket: |
    \b(?:(?:net|tls|dgram|dns)(?:["'`]\s?\))?(?:\.promises)?\.(?:connect|create[CS]|Socket\(|lookup|resolve)
    |socket(?:["']\))?\.(?:socket|create_connection|gethostbyname|getaddrinfo)\s?\(
    |WebSocket\s?\(|sendBeacon\s?\(|smtplib\.
    |<<load-renamed>>(?:net|tls|dgram|dns(?:/promises)?)<<quote>>|connect\(\s?(?:\d{2,5},|\(<<quote>>)
    |socket\s(?:as\s\w(?<=\sas\s\w)\w{0,20}+[;,\n]|import\s(?:\*|socket|create_connection)))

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
    |(?:run|call)(?=\((?:\[.(?:ba)?sh.,|[^\n,]{1,60}+,\s?shell\s?=\s?True))
    |(?:child_process|childProcess|cp|os|subprocess|sp)(?:["'`]\s?\))?\.(?:exec\w{0,3}|fork|system|run|call))\s?\(

  # After such a bracket: the arguments that make the next one a program.
  as-program: \s?\[?(?:<<quote>>[\w/]{1,20}<<quote>>|sys\.executable|process\.execPath),\s?\[?.(?:-[ce]|/c).,\s?

  # A program and its arguments, where it is only asked for its version.
  version-check: |
    [^\s,;&|]{1,100}+(?:\s?\+\s?<<quote>>)?,?\s?\[?<<quote>>?(?:--version|-[vV])(?:["'`]\s?(?:[\])]|,\s?\{)|\s?(?:[;&|>)]|"?$))

  # The next command of a shell line, where it starts a file.
  then-run: |
    [&;\n]\s?(?:sudo\s|nohup\s)?(?!<<version-check>>)
    (?:(?:/[\w/]{1,30}/)?(?:<<interpreter>>|source|\.(?=\s[./~$]))\s["']?[\w$~%./]{1,80}+(?<=\w)(?!\s?[=(])
    |(?:eval|<<shell>>\s-c)\s"?\$|(?:\./|/tmp/|/var/tmp/|/dev/shm/|~/)(?!configure|autogen)[\w.]
    |(?:start\s|-File\s)?["']?[\w$%:.\\/]{1,80}+(?<=\.exe|\.ps1|\.bat))

  # A call that writes a file.
  write: |
    \b(?:(?:append|write|copy)File(?:Sync)?|createWriteStream|write_(?:text|bytes)|shutil\.(?:copy\w{0,7}|move))\s?\(
    |["')\w],\s?(?:mode\s?=\s?)?["'][aw][bt+]{0,2}["']\s?[,)]|\.open\(["'][aw]
