display_information:
  name: nowcast
  description: Recession odds and a GDP nowcast, and why they moved
features:
  bot_user:
    display_name: nowcast
oauth_config:
  scopes:
    bot:
      - chat:write        # Post alerts.
      - files:write       # Put a chart in an alert's thread.
      - channels:history  # Look for a post whose reply was lost.
      - groups:history    # The same, in a private channel.
settings:
  org_deploy_enabled: false
  socket_mode_enabled: false
  token_rotation_enabled: false
