/** Internal. From an input to hashed feature vectors: templates, defaults and scaling. */
package io.tagstream.features;
