# From the project's folder:
#   DISCORD_TOKEN=... DUMPS=/path/to/dumps docker compose -f config/compose.yaml up -d --build
# Or put the variables in config/.env, which git ignores. DUMPS is an absolute path, and optional.
name: prcite

services:
  prcite:
    build: ..
    init: true
    # Discord resets a token at 1,000 logins a day, and Docker cannot be told to wait between restarts.
    # So prcite itself does: after ten starts in an hour, each waits 90 s before it logs in.
    restart: unless-stopped
    stop_grace_period: 15s
    environment:
      DISCORD_TOKEN: ${DISCORD_TOKEN:?set it to the bot's token}
      # Every setting is passed on; an empty one keeps its default. Paths are those inside the container.
      GITHUB_TOKEN: ${GITHUB_TOKEN:-}
      PRCITE_GITHUB_API: ${PRCITE_GITHUB_API:-}
      PRCITE_GUILDS: ${PRCITE_GUILDS:-}
      PRCITE_ACCESS: ${PRCITE_ACCESS:-}
      PRCITE_MESSAGE_CONTENT: ${PRCITE_MESSAGE_CONTENT:-}
      PRCITE_FEEDBACK_DAYS: ${PRCITE_FEEDBACK_DAYS:-}
      PRCITE_SYNC: ${PRCITE_SYNC:-}
      PRCITE_CLONES: ${PRCITE_CLONES:-}
      PRCITE_ISSUES: ${PRCITE_ISSUES:-}
      PRCITE_SYNC_MINUTES: ${PRCITE_SYNC_MINUTES:-}
      PRCITE_MODEL: ${PRCITE_MODEL:-}
      PRCITE_RERANKER: ${PRCITE_RERANKER:-}
      PRCITE_BACKEND: ${PRCITE_BACKEND:-}
      PRCITE_MIN_EVIDENCE: ${PRCITE_MIN_EVIDENCE:-}
      PRCITE_RESCAN_SECONDS: ${PRCITE_RESCAN_SECONDS:-}
      PRCITE_STALL_SECONDS: ${PRCITE_STALL_SECONDS:-}
      PRCITE_QUESTIONS_PER_MINUTE: ${PRCITE_QUESTIONS_PER_MINUTE:-}
      PRCITE_REPORT_CHANNEL: ${PRCITE_REPORT_CHANNEL:-}
      PRCITE_MCP_TOKEN: ${PRCITE_MCP_TOKEN:-}
      PRCITE_MCP_REPOS: ${PRCITE_MCP_REPOS:-}
      PRCITE_LLM_URL: ${PRCITE_LLM_URL:-}
      PRCITE_LLM_MODEL: ${PRCITE_LLM_MODEL:-}
      PRCITE_LLM_KEY: ${PRCITE_LLM_KEY:-}
      PRCITE_LLM_REPOS: ${PRCITE_LLM_REPOS:-}
      PRCITE_LLM_SECONDS: ${PRCITE_LLM_SECONDS:-}
      PRCITE_LLM_CALLS_PER_PERSON: ${PRCITE_LLM_CALLS_PER_PERSON:-}
      PRCITE_LLM_CALLS_PER_DAY: ${PRCITE_LLM_CALLS_PER_DAY:-}
      PRCITE_LOG_QUESTIONS: ${PRCITE_LOG_QUESTIONS:-}
      PRCITE_LOG_LEVEL: ${PRCITE_LOG_LEVEL:-}
      # These go with the volumes and the port below.
      PRCITE_DATA: /data/index
      PRCITE_CACHE: /data/cache
      PRCITE_DUMPS: /dumps
      PRCITE_HTTP: 0.0.0.0:8080
      SQLITE_TMPDIR: /data # `forget` rewrites the index through a file of its size
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
      - ${DUMPS:-dumps}:/dumps:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local # it rotates

volumes:
  data:
  dumps: # stays empty, for a bot that only syncs
