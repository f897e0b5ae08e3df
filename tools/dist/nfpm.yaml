name: glimpse
arch: ${ARCH}
version: ${VERSION}
section: video
maintainer: The glimpse authors <glimpse@example.invalid>
description: |-
  Names enrolled people from faces 8 to 32 pixels wide
  Watches a camera, and reports each visit over serial, Wiegand, GPIO or MQTT.
depends: [passwd]
# The settings and the model are not the package's files, so an upgrade cannot touch them.
contents:
  - {src: files/glimpse, dst: /usr/bin/glimpse}
  - {src: files/glimpse-tools, dst: /usr/bin/glimpse-tools}
  - {src: files/glimpse.service, dst: /usr/lib/systemd/system/glimpse.service}
  - {src: files/60-glimpse.rules, dst: /usr/lib/udev/rules.d/60-glimpse.rules}
  - {src: files/glimpse.toml, dst: /usr/share/glimpse/glimpse.toml}
  - {src: files/README.md, dst: /usr/share/doc/glimpse/README.md}
  - {src: files/docs, dst: /usr/share/doc/glimpse/docs, type: tree}
scripts:
  postinstall: postinst
  preremove: prerm.sh
  postremove: postrm.sh
