display_information:
  name: nowcast
  description: Recession odds and a GDP nowcast, and why they moved
features:
  bot_user:
    display_name: nowcast
  slash_commands:
    - command: /nowcast
      description: The outlook, what is next, why it moved, and scenarios
      usage_hint: "[next | why since Tuesday | whatif spread=+50bp | silence | help] [share]"
      should_escape: false
oauth_config:
  scopes:
    bot:
      - chat:write        # Post alerts.
      - files:write       # Put a chart in an alert's thread.
      - channels:history  # Look for a post whose reply was lost.
      - groups:history    # The same, in a private channel.
      - channels:read     # Find the id of a channel that is given by name.
      - groups:read       # The same, for a private channel.
      - commands          # Answer /nowcast.
settings:
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
