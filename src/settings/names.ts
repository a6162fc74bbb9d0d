// The variables that ivralo reads. A .env file may hold any others, for the project itself.

export const OWN_VARIABLES = [
  "IVRALO_MODEL",
  "IVRALO_BASE_URL",
  "IVRALO_API_KEY",
  "IVRALO_API",
  "IVRALO_TIMEOUT",
  "IVRALO_CONTEXT",
  "IVRALO_DATABASE_URL",
  "IVRALO_PROJECT",
  "IVRALO_OTEL_ENDPOINT",
  "IVRALO_OTEL_SERVICE",
];

export const OTLP_HEADER_VARIABLES = ["OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS"];
