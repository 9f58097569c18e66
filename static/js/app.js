// Entry point of every page. The modules delegate events to the document, so swapped-in markup needs no initialization.
import "./bulk.js";
import "./card-test.js";
import "./dialogs.js";
import "./drafts.js";
import "./keys.js";
import "./memories.js";
import "./requests.js";
import "./toasts.js";
import "./widgets.js";
