// The scripts know no command or flag. They ask the program at each Tab, so an upgrade cannot outdate them.

/** The answer that leaves the word to the shell's own completion of paths. */
export const FILES = ":files";

// Bash splits words at "=" and ":", so the line is split again here. All of this runs in macOS's bash 3.2.
const BASH = `_codex_loop() {
  local line=\${COMP_LINE:0:COMP_POINT} words word about
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  COMPREPLY=()
  while IFS=$'\\t' read -r word about; do
    if [[ $word == ${FILES} ]]; then
      compopt -o filenames 2>/dev/null
      while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$2")
    else
      COMPREPLY+=("\${word#--*=}")
    fi
  done < <(codex-loop complete-words -- "\${words[@]:1}" 2>/dev/null)
}
complete -F _codex_loop codex-loop`;

const ZSH = `#compdef codex-loop
_codex-loop() {
  local -a lines
  lines=(\${(f)"$(codex-loop complete-words -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $lines[1] == ${FILES} ]]; then
    compset -P '--*='
    _files
  else
    lines=("\${(@)lines//:/\\\\:}")
    lines=("\${(@)lines/$'\\t'/:}")
    lines=("\${(@)lines%:}")
    _describe codex-loop lines
  fi
}
if [[ $funcstack[1] == _codex-loop ]]; then _codex-loop "$@"; else compdef _codex-loop codex-loop; fi`;

const FISH = `function __codex_loop_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l lines (codex-loop complete-words -- $words[2..] "$current" 2>/dev/null)
    if test "$lines[1]" = ${FILES}
        set -l flag (string match -r -- '^--[^=]*=' "$current")
        __fish_complete_path (string replace -r -- '^--[^=]*=' '' "$current") | string replace -r -- '^' "$flag"
    else
        string join \\n -- $lines
    end
end
complete -c codex-loop -f -a '(__codex_loop_complete)'`;

export const SCRIPTS = new Map([
  ["bash", BASH],
  ["zsh", ZSH],
  ["fish", FISH],
]);
