# Code that is written so as not to be read.

terms:
  decode: |
    \b(?:atob|unescape(?=\()|decodeURIComponent(?=\(.%)|reverse\(\)\.join|bytes(?=\(\[\d)|fromCharCode|fromCodePoint|(?:inflate|inflateRaw|gunzip|unzip|brotliDecompress)Sync
    |(?:urlsafe_|standard_)?[ab](?:16|32|64|85)decode|decodebytes|a2b_(?:base64|hex)|unhexlify|fromhex
    |decompress|decrypt|createDecipher(?:iv)?)\b
    |\b(?:marshal|codecs)(?:["']\))?\.(?:loads|decode)\b
    |[,(]\s?<<quote>>(?:base64(?:url)?|hex|rot_?13)<<quote>>\s?\)(?<!digest\(.hex.\)|digest\(.base64.\)|String\(.hex.\)|String\(.base64.\))

rules:
  - id: decoded-evaluated
    severity: critical
    reason: decodes hidden text and runs it
    patterns: |
      \b(?:<<evaluate>>|<<spawn>>)<<as-program>>?\s?
      (?:Buffer\.from\(\s?<<quote>>[\w+/=-]{16}|<<quote>>[\w+/=]{1,9000}+<<quote>>\.decode\(
      |(?:[^();\n]{0,80}+(?:\(|\)\.)){0,6}?[\w.\s]{0,40}?<<decode>>
      |(?:new\sBuffer|Buffer\.from)\([^()]{1,200}?<<decode>>|.{0,12}\.join\(\s?[\[(]?(?:map\(\s?)?chr\b
      |\[\d{2,3},\s?\d|[^()\n]{1,9000}+(?<=\[::-1\]))
    matches:
      - eval(Buffer.from('Y29uc29sZS5sb2coMSk=', 'base64').toString())
      - new Function(atob(text))()
      - execSync(Buffer.from(text, 'hex').toString())
      - import base64; exec(base64.b64decode('cHJpbnQoMSk='))
      - exec(compile(__import__('zlib').decompress(blob), 'a', 'exec'))
      - exec(marshal.loads(blob))
      - exec(''.join(chr(c) for c in codes))
    ignores:
      - const bytes = Buffer.from(text, 'base64')
      - exec(compile(source, path, 'exec'))

  - id: decoded-then-evaluated
    severity: high
    reason: decodes hidden text next to a call that runs text
    patterns:
      - <<decode>>
      - |
        <<evaluate>>\s?(?:<<quote>>\w{1,20}<<quote>>,\s?){0,5}+(?!open\()[\w$(]
        |\b(?:execSync|os\.system|os\.popen|child_process["'`)]{0,2}\.exec|cp\.exec)\s?\(\s?
        [\w$]{1,40}+\s?(?:[,)]|\.(?:toString|decode)\()
        |<<spawn>>(?:<<as-program>>\w{1,40}+\s?(?:\]\s?\)|\.)|\s?\w{1,40},\s?shell)
    within: 300
    matches:
      - const code = Buffer.from(text, 'base64').toString(); eval(code)
      - code = zlib.decompress(base64.b64decode(blob)); exec(code)
    ignores:
      - const sum = hash.digest('hex'); execSync(command)
      - const data = zlib.gunzipSync(blob); execSync('tool --version')

  - id: decoded-piped
    severity: critical
    reason: decodes hidden text into a shell
    patterns: |
      \b(?:base(?:64|32)\s(?:-\w{0,2}[dD]|--decode)|xxd\s(?:-p\s)?-p?r|openssl\s(?:enc|base64)\s|rev(?=\s?\|)|gunzip|zcat|printf\s.?\\x)
      [^\n|>]*+(*SKIP)(?:\|(?:[^\n|]++\|){0,8}?<<into-interpreter>>|>[^\n&;]{1,200}+&?(?:<<then-run>>|[&;\n]\s?chmod\s))
    matches:
      - echo ZWNobyAx | base64 -d | sh
      - echo 6563686f | xxd -r -p | gunzip | bash
    ignores:
      - base64 -d < logo.txt | tee logo.png

  - id: decoded-command
    severity: critical
    reason: gives a shell a command in encoded form
    patterns: |
      \b(?:(?:eval|<<interpreter>>\s-[ce])\s["']?(?:\$\(|`)(?:(?:echo|printf|cat)\s[^\n|)`]*+(*SKIP)\|\s?)?(?:base64|xxd)\s
      |(?i:(?:powershell|pwsh)(?:\.exe)?(?:<<then>>[\w-]{1,30}+){0,8}?<<then>>-e(?:c|n\w{0,12})?)<<then>>[A-Za-z0-9+/]{12}
      |(?i:(?:iex|invoke-expression)\b[^\n;]{0,120}?FromBase64String)
      |<<shell>>\s<\(\s?(?:echo|base64)\s)
    matches:
      - eval "$(echo ZWNobyAx | base64 --decode)"
      - powershell -NoP -W Hidden -enc ZQBjAGgAbwAgADEA
      - iex ([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($text)))
    ignores:
      - powershell -ExecutionPolicy RemoteSigned -File build.ps1
      - eval "$(pyenv init -)"

  - id: obfuscated-names
    severity: high
    reason: is the output of an obfuscator
    patterns: |
      _0x(?<!\w_0x)[0-9a-f]{3,8}+(?:\s?=\s?\[<<quote>>|(?:[^_]{1,200}+_0x[0-9a-f]{2,8}+){2})
      |\beval\(function\(p,\s?a,\s?c,\s?k,\s?e,|\b__pyarmor__\(|\(!\[\]\+\[\]\)\[[+!]
    matches:
      - var _0x1a2b=['log'];(function(_0x3c4d,_0x5e6f){_0x3c4d[_0x1a2b[0]](_0x5e6f)})(console,1)
      - eval(function(p,a,c,k,e,d){return p}('0',1,1,['a'],0,{}))
      - x = (![]+[])[+[]]
    ignores:
      - const FLAG_0x10 = 0x10, _0x20 = 0x20

  - id: obfuscated-text
    severity: high
    reason: spells plain text in escapes or character codes
    # Only printable characters count, of which binary data has no long runs.
    patterns: |
      \\(?:x|u00)[67][0-9a-fA-F](?:(?:\\(?:x|u00)[2-7][0-9a-fA-F]){0,3}?\\(?:x|u00)[67][0-9a-fA-F]){11}
      |(?:\\(?:x|u00)[2-7][0-9a-fA-F]){32}
      |\[<<quote>>(?:\\x[67]\w){4}
      |\bfromCharCode\((?:\s?(?:\d{2,3}|0x[2-7]\w),){11}
      |\bchr\(\d{2,3}\)(?:\s?\+\s?chr\(\d{2,3}\)){7}
      |\b(?:require|__import__)\(\s?(?:<<quote>>\w{0,12}\\(?:x|u00)[67]|atob\(|Buffer\.from\()
      |<<evaluate>>\s?b?<<quote>>(?:\\(?:x[2-7]\w|u00[2-7]\w|1[0-7]{2})){4}
    matches:
      - require('\x63\x68\x69\x6c\x64_process')
      - run("\x63\x6f\x6e\x73\x6f\x6c\x65\x2e\x6c\x6f\x67\x28\x61\x62\x29")
      - String.fromCharCode(99, 111, 110, 115, 111, 108, 101, 46, 108, 111, 103, 40)
      - name = chr(112)+chr(114)+chr(105)+chr(110)+chr(116)+chr(40)+chr(49)+chr(41)
    ignores:
      - const png = '\x89\x50\x4e\x47\x0d\x0a\x1a\x0a\x00\x00\x00\x0d\x49\x48\x44\x52'
      - console.log('\u001B[96mThank you\u001B[0m')
