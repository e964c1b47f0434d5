DROP TABLE changes, feed, term_counts, listing_terms, listings;
