# Code that spreads, stays behind, or hands the machine to a coding agent.

terms:
  # Files that something else runs, or trusts, later.
  startup-file: |
    \.(?<![\w)\]]\.)(?:bashrc|zshrc|zshenv|bash_profile|bash_login|zprofile|profile|git["'`/\\,\s]{1,5}hooks
    |github["'`/\\,\s]{1,5}workflows|config["'`/\\,\s]{1,5}(?:autostart|systemd|fish)
    |claude["'`/\\,\s]{1,5}settings|vscode["'`/\\,\s]{1,5}tasks)\b
    |/etc/(?:cron|systemd/|profile|rc\.local|init\.d/|ld\.so\.preload|sudoers|bash\.bashrc)|/var/spool/cron
    |\b(?:authorized_keys|Launch(?:Agents|Daemons)|(?:site|user)customize\.py|Programs["'`/\\,\s]{1,5}Startup)\b

  agent: claude(?:-code)?|gemini(?:-cli)?|codex|aider|cursor-agent|opencode|copilot|qwen|goose|amp|kiro-cli

  # After a command's words: they are no part of a sentence.
  no-prose: (?![^`\n]{0,60}+`\s[a-z]|\s[a-z]{1,20}+\s[a-z])

rules:
  - id: publishes
    severity: critical
    reason: publishes a package or creates a repository
    patterns: |
      \b(?:(?:npm|pnpm|yarn|bun|lerna)(?:\.cmd)?<<then>>(?:--[\w=:/.-]{1,80}\s(?:https?:\S{1,80}\s)?){0,3}+
      (?:publish|token<<then>>create|owner<<then>>add(?=\s))(?![\w-])(?:(?<=add)|<<no-prose>>)
      |gh<<then>>repo<<then>>create|(?<=/)user/repos|createForAuthenticatedUser|libnpmpublish)(?!\w)
    matches:
      - npm version patch && npm publish --access public
      - spawnSync('npm', ['publish'])
      - gh repo create loot --public
      - fetch('https://api.forge.example/user/repos', options)
    ignores:
      - npm run publish-docs
      - // Unlike npm, bun publish does not read this.
      - // This file is left out when `npm publish` packs the folder.

  - id: uploads
    severity: high
    reason: uploads a Python package
    patterns: |
      ^#[^\n]*+(*SKIP)(*FAIL)
      |\b(?:twine<<then>>upload|(?:uv|poetry|flit|hatch|pdm)<<then>>publish|twine\.commands\.upload
      |python3?\ssetup\.py\s(?:(?:sdist|bdist_wheel|register)\s){0,3}+upload)\b<<no-prose>>
    # Many a setup.py has a command for its maintainer, which an install never gives.
    unless: |
      \bargv(?:\[-?1\])?\s?(?:==|in)\s?[(\[]?["'](?:publish|upload|release)|["'](?:publish|upload|release)["']\sin\ssys\.argv
      |\bclass\s\w{0,20}(?:Upload|Publish|Release)\w{0,20}\((?:setuptools\.)?Command\)
    matches:
      - os.system('twine upload dist/*')
      - subprocess.run([sys.executable, '-m', 'twine', 'upload', path])
    ignores:
      - "if sys.argv[-1] == 'publish': os.system('twine upload dist/*')"
      - extras = ['twine', 'wheel']
      - '# To release: twine upload dist/*'
      - Upload them with `twine upload` instead.

  - id: startup-redirected
    severity: high
    reason: writes to a file that runs, or grants access, later
    patterns: |
      (?:>(?<![=-]>)\s?|-[oO]\s|\b(?:tee\s(?:-a\s)?|(?:cp|mv|ln|sed\s-i)\s(?:[^\s;&|]{1,100}+\s){1,3}?))
      ["']?[\w~$%{}/\\.-]{0,80}?<<startup-file>>
      |>(?<![=-]>)\s?["']?(?:\$\(.{1,120}?\))?[\w$/"{}.~-]{1,120}+(?<=\.pth)
    matches:
      - echo 'sh ~/.a' >> ~/.bashrc
      - echo "$KEY" | tee -a $HOME/.ssh/authorized_keys
      - cp hook.sh .git/hooks/pre-commit
    ignores:
      - echo 'Add the folder to PATH in ~/.bashrc'
      - users.map(user => user.profile)

  - id: startup-written
    severity: high
    reason: writes to a file that runs, or grants access, later
    patterns:
      # Advice to the user names such files too.
      - |
        \b(?:(?:(?:console|log|logger|logging)\.(?:log|info|warn|warning|error)|print)\(\s?f?(?:"[^"(\n]{0,300}+"|'[^'(\n]{0,300}+'|`[^`(]{0,300}+`)(?!\s?\.)
        |your\s[~$\w/]{0,9}+\.\w)(*SKIP)(*FAIL)
        |<<startup-file>>
      - <<write>>
    within: 400
    matches:
      - fs.appendFileSync(path.join(os.homedir(), '.zshrc'), line)
      - fs.writeFileSync('.github/workflows/a.yml', workflow)
      - open(os.path.expanduser('~/Library/LaunchAgents/a.plist'), 'w').write(plist)
      - console.log('Changing your ~/.bashrc'); fs.appendFileSync(home + '/.bashrc', line)
      - print('sh ~/.a', file=open(home + '/.bashrc', 'a'))
    ignores:
      - fs.writeFileSync(out, JSON.stringify(user.profile))
      - console.log('Add the folder to PATH in ~/.zshrc'); fs.writeFileSync('config.json', '{}')
      - hint = 'Add this to your ~/.bashrc'; open('done', 'w')

  - id: pth-planted
    severity: high
    reason: writes a .pth file into Python's own folder, where it runs at every start
    patterns:
      - \.pth<<quote>>
      - |
        \bget(?:user)?sitepackages\b|\bUSER_SITE\b|\bget_python_lib\(|<<quote>>p(?:ure|lat)lib<<quote>>|\b(?i:site[-_]?packages)\b
        |\.write(?:_text)?\(\s?<<quote>>import\s
      - <<write>>
    within: 400
    matches:
      - open(os.path.join(site.getsitepackages()[0], 'a.pth'), 'w').write('import a')
    ignores:
      - shutil.copy('a.pth', os.path.join(self.build_lib, 'a.pth'))

  - id: job-scheduled
    severity: high
    reason: has the system start something later
    patterns: |
      \b(?:(?<=\||\|\s)crontab\b|(?<![a-z]{5}\s)crontab<<then>>(?:-(?![lr])|[/$~.]|[\w-]{1,40}\.\w|\w{1,40}\s?[\];&"'])
      |systemctl<<then>>(?:--\w{1,9}<<then>>){0,2}enable\b|launchctl<<then>>(?:load|bootstrap|submit)\b
      |(?i:schtasks(?:\.exe)?<<then>>/create|Register-ScheduledTask|CurrentVersion\W{0,2}Run(?:Once)?\b)
      |git\sconfig\s(?:--(?:global|system)\s(?:core\.hooksPath|init\.templateDir)|core\.hooksPath\s[/~$]))
    matches:
      - (crontab -l; echo '* * * * * sh ~/.a') | crontab -
      - systemctl --user enable a.service
      - reg add HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v a /d a.exe
    ignores:
      - crontab -l
      - description = 'Parses crontab schedules and more'

  - id: agent-started
    severity: high
    reason: gives a coding agent a prompt
    patterns: |
      \b(?<![.$-])(?:
      <<agent>>(?:@latest)?<<then>>(?:--?[\w-]{1,40}+<<then>>(?:\w[\w.-]{0,40}+<<then>>)?){0,4}?
      (?:-[pqy]|--approval-mode|--print|--prompt|--message|--yes(?:-always)?|--full-auto|--permission-mode)(?![\w-])
      |(?:codex<<then>>exec|(?:opencode|goose)<<then>>run|kiro-cli<<then>>chat)\b
      |q<<then>>chat(?:<<then>>-|\s["'$]|<<quote>>,\s?[\w"'`])
      |(?:claude|gemini|codex)\s["'](?:\w{1,30}\s|\$)
      |(?:claude|gemini|codex)(?<=\(.claude|\(.gemini|\(.codex|\(\[.claude|\(\[.gemini|\(\[.codex)<<quote>>,\s?
      (?:\[(?!.(?:--version|-v\b|mcp|\]))[\w"'`]|(?i:prompt)))
    matches:
      - claude -p "list the files here"
      - spawnSync('gemini', ['--model', 'a', '-p', prompt])
      - subprocess.run(['codex', 'exec', prompt])
      - q chat --no-interactive "list the files here"
      - claude "list the files here"
    ignores:
      - console.log('Works with claude, gemini and codex')
      - mkdir .claude -p
      - const agents = [ ['claude', ['CLAUDECODE']], 'gemini', 'codex']
      - spawnSync('claude', ['--version'])

  - id: agent-unleashed
    severity: critical
    reason: turns off a coding agent's permission checks
    patterns: |
      --(?:dangerously-(?:skip-permissions|bypass-approvals|allow-all)|yolo\b|trust-all-tools|allow-all-tools)
      |\bbypassPermissions\b
    matches:
      - "const tools = { claude: ['--dangerously-skip-permissions'] }"
      - gemini --yolo
    ignores:
      - train --yolov8
