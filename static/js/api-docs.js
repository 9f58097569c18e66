// Initializes Swagger UI from a file, because the content security policy forbids its default inline script.
const domNode = document.getElementById("reference");

// validatorUrl is null so that the schema URL is not sent to swagger.io.
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null, deepLinking: true, defaultModelsExpandDepth: 0 });
