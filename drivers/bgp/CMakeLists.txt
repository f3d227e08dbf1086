cornercase_add_driver(bgp
  SOURCES adj_rib.c announcement.c as_path.c bgp.c describe.c faults.c flaw.c frame.c message.c
          mutate.c observe.c oracle.c prefix.c reuse.c script.c session.c settle.c source.c
          speaker.c table.c topology.c
  EMBED case.schema.json controls.json observation.schema.json
  LIBRARIES driver-kit)
