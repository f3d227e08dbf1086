cornercase(1)

# NAME

cornercase - find where protocol implementations break at the edges of their RFCs

# SYNOPSIS

*cornercase* _COMMAND_ [_OPTION_...] [_ARGUMENT_...]

# DESCRIPTION

*cornercase* sends boundary cases to many servers of one protocol, compares the
answers, and groups the differences into findings. *cornercase* _COMMAND_
*--help* lists a command's options.

# COMMANDS

*run* [_SUITE_...]
	Run cases on targets, write a run folder, and print the findings. A _SUITE_
	is a file, a folder, or one of http, dns, smtp, bgp and quic.

*replay* _RUN_ _ID_ *--target* _NAME_
	Run one case or finding again, and show the exchange and the target's log.

*minimize* _RUN_ _ID_
	Shrink a finding's case.

*report* _RUN_
	Write the page, the JUnit file and the bug-report drafts.

*diff* _RUN_ _RUN_
	Say what is new, fixed and changed between two runs.

*merge* _RUN_... *--out* _RUN_
	Join the shards of one campaign.

*campaign* _SPEC_... *--driver* _NAME_
	Take a specification to triaged findings, with a model.

*sections*, *extract*, *generate*, *analyze*
	The stages of a campaign, one at a time.

*ablation*
	Compare the variants of the method.

*targets* [*list*|*new*|*check*|*build*|*up*|*shell*|*remove*]
	Look after the servers under test. *--target-path* _DIR_ adds your own.

*drivers* [*show*|*new*|*check*]
	Look after the protocol drivers. *--driver-path* _DIR_ adds your own.

*doctor*
	Say what this machine lacks.

# EXIT STATUS

*0*
	The job was done.

*1*
	There are findings that *--fail-on* names, or *drivers check* found a mistake.

*2*
	Bad usage or input, or a driver crashed.

*3*
	The machine or a target could not be set up.

# ENVIRONMENT

*CORNERCASE_CONTAINER_ENGINE*
	podman or docker.

*CORNERCASE_RFC_DIR*
	A folder of RFCs, read in place of downloading them.

*TMPDIR*, *XDG_CACHE_HOME*
	Where temporary and cached files go.

# EXAMPLE

```
cornercase run smtp --out first
cornercase report first
```

# SEE ALSO

The manual starts at share/doc/cornercase/README.md under the installation's prefix.
