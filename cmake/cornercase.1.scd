cornercase(1)

# NAME

cornercase - find where protocol implementations break at the edges of their RFCs

# SYNOPSIS

*cornercase* _COMMAND_ [_OPTION_...] [_ARGUMENT_...]

# DESCRIPTION

*cornercase* sends boundary cases to many servers of one protocol, compares the
answers, and groups the differences into findings. It also searches for new
cases, and makes cases from an RFC. *cornercase drivers* lists the protocols.
Every command takes *--help*, and *cornercase --version* prints the version.

# COMMANDS

; The commands go here; see manual-page.

# EXIT STATUS

*0*
	The job was done.

*1*
	There are findings that *--baseline* or *--fail-on* fails on, or *drivers check* found a mistake.

*2*
	Bad usage or input, or a driver crashed.

*3*
	The machine or a target could not be set up.

*4*
	Prompts still wait for a model's answers, or some were given up.

*130*
	Interrupted. The results so far are kept.

# ENVIRONMENT

*CORNERCASE_CONTAINER_ENGINE*
	podman or docker.

*CORNERCASE_PROVIDER*, *CORNERCASE_MODEL*
	The defaults of *--provider* and *--model*.

*OPENAI_API_KEY*, *ANTHROPIC_API_KEY*, *LLAMA_API_KEY*, *OLLAMA_API_KEY*, *VLLM_API_KEY*
	The provider's key.

*OPENAI_BASE_URL*, *ANTHROPIC_BASE_URL*
	The default of *--base-url*.

*CORNERCASE_RFC_DIR*, *CORNERCASE_RFC_URL*
	A folder of RFCs, and where to fetch those that it lacks.

*SSL_CERT_FILE*
	The CA bundle that builds get under Podman, in place of the system's.

*NO_COLOR*
	Print no colours.

*TMPDIR*, *XDG_CACHE_HOME*
	Where temporary and cached files go.

# EXAMPLE

```
cornercase run smtp --out first
cornercase report first
```

# SEE ALSO

The manual starts at /usr/share/doc/cornercase/README.md. If you installed under
another prefix, that takes the place of /usr.
